// An OpenCL layer with a saboteur. A lost device answers as NVIDIA's does.
#define CL_TARGET_OPENCL_VERSION 120
#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include <algorithm>
#include <cstring>
#include <tuple>
#include <type_traits>

#include "common/saboteur.hpp"

namespace {

gantry::test::Saboteur saboteur;
cl_icd_dispatch next;
cl_icd_dispatch own;

template <typename... Inputs>
auto last_of(Inputs... inputs) {
  return std::get<sizeof...(inputs) - 1>(std::tie(inputs...));
}

cl_int sabotage(cl_int if_lost) {
  if (saboteur.is_lost) return if_lost;
  return saboteur.strikes() ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

// The last parameter of each takes its status.
template <auto... kMembers>
void wrap_makers() {
  const auto wrap = []<auto kMember>() {
    own.*kMember = [](auto... inputs) -> decltype((next.*kMember)(inputs...)) {
      if (const cl_int status = sabotage(CL_OUT_OF_RESOURCES)) {
        *last_of(inputs...) = status;
        return nullptr;
      }
      auto* const made = (next.*kMember)(inputs...);
      // A mapping is no object.
      if (made != nullptr && !std::is_same_v<decltype(made), void* const>) ++saboteur.live_objects;
      return made;
    };
  };
  (wrap.template operator()<kMembers>(), ...);
}

// Those whose last parameter takes an event may make one.
template <cl_int kIfLost, auto... kMembers>
void wrap_calls() {
  const auto wrap = []<auto kMember>() {
    own.*kMember = [](auto... inputs) -> cl_int {
      if (const cl_int status = sabotage(kIfLost)) return status;
      const cl_int status = (next.*kMember)(inputs...);
      if constexpr (std::is_same_v<decltype(last_of(inputs...)), cl_event*>) {
        if (status == CL_SUCCESS && last_of(inputs...) != nullptr) ++saboteur.live_objects;
      }
      return status;
    };
  };
  (wrap.template operator()<kMembers>(), ...);
}

template <auto... kMembers>
void wrap_retains() {
  const auto wrap = []<auto kMember>() {
    own.*kMember = [](auto object) -> cl_int {
      if (const cl_int status = sabotage(CL_SUCCESS)) return status;
      ++saboteur.live_objects;
      return (next.*kMember)(object);
    };
  };
  (wrap.template operator()<kMembers>(), ...);
}

template <auto... kMembers>
void wrap_releases() {
  const auto wrap = []<auto kMember>() {
    own.*kMember = [](auto object) -> cl_int {
      --saboteur.live_objects;
      return (next.*kMember)(object);
    };
  };
  (wrap.template operator()<kMembers>(), ...);
}

// A lost device has stopped its work.
cl_int finish(cl_command_queue queue) {
  if (saboteur.strikes()) return CL_OUT_OF_HOST_MEMORY;
  const cl_int status = next.clFinish(queue);
  return saboteur.is_lost ? CL_INVALID_COMMAND_QUEUE : status;
}

cl_int event_info(cl_event event, cl_event_info which, size_t room, void* value, size_t* size) {
  if (saboteur.strikes()) return CL_OUT_OF_HOST_MEMORY;
  const cl_int status = next.clGetEventInfo(event, which, room, value, size);
  constexpr cl_int kBadAddress = -9999;
  if (saboteur.is_lost && which == CL_EVENT_COMMAND_EXECUTION_STATUS) {
    *static_cast<cl_int*>(value) = kBadAddress;
  }
  return status;
}

}  // namespace

gantry::test::Saboteur* gantry_test_saboteur() { return &saboteur; }

cl_int clGetLayerInfo(cl_layer_info param_name, size_t /*param_value_size*/, void* param_value,
                      size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_value != nullptr) std::memcpy(param_value, &version, sizeof version);
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  using Table = cl_icd_dispatch;
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof(Table) / sizeof(void*));
  std::memcpy(&next, target_dispatch, *num_entries_ret * sizeof(void*));
  own = next;
  own.clFinish = finish;
  own.clGetEventInfo = event_info;
  wrap_makers<&Table::clCreateBuffer, &Table::clCreateCommandQueue, &Table::clCreateContext,
              &Table::clCreateKernel, &Table::clCreateProgramWithBinary,
              &Table::clCreateProgramWithSource, &Table::clCreateSubBuffer,
              &Table::clEnqueueMapBuffer>();
  wrap_calls<CL_OUT_OF_RESOURCES, &Table::clBuildProgram, &Table::clEnqueueCopyBuffer,
             &Table::clEnqueueFillBuffer, &Table::clEnqueueMarkerWithWaitList,
             &Table::clEnqueueNDRangeKernel, &Table::clEnqueueReadBuffer,
             &Table::clEnqueueWriteBuffer, &Table::clFlush>();
  wrap_calls<CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, &Table::clWaitForEvents>();
  wrap_calls<CL_SUCCESS, &Table::clGetDeviceInfo, &Table::clGetEventProfilingInfo,
             &Table::clGetKernelWorkGroupInfo, &Table::clSetKernelArg>();
  wrap_retains<&Table::clRetainCommandQueue, &Table::clRetainContext, &Table::clRetainMemObject>();
  wrap_releases<&Table::clReleaseCommandQueue, &Table::clReleaseContext, &Table::clReleaseEvent,
                &Table::clReleaseKernel, &Table::clReleaseMemObject, &Table::clReleaseProgram>();
  *layer_dispatch_ret = &own;
  return CL_SUCCESS;
}
