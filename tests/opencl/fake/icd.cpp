// An OpenCL driver whose devices run nothing; see state.hpp. Its first platform has a CPU; its
// second has a GPU with 32-bit addresses, an integrated GPU and a discrete one; its third is
// embedded.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>

#include <array>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "state.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): OpenCL's own names.
struct _cl_device_id {
  const cl_icd_dispatch* dispatch;
  std::size_t platform;
  const char* name;
  cl_device_type type;
  cl_uint address_bits;
  cl_bool is_integrated;
  const char* extensions = "cl_khr_fp64_like cl_khr_int64_base_atomics";
  cl_device_fp_config floats = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
};

struct _cl_platform_id {
  const cl_icd_dispatch* dispatch;
  const char* name;
  std::span<_cl_device_id> devices;
};
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

constexpr std::size_t kEmbedded = 2;

gantry::test::FakeOpenCl state;
cl_icd_dispatch dispatch;
std::array<_cl_device_id, 8> devices{
    {{&dispatch, 0, "Processor", CL_DEVICE_TYPE_CPU, 64, CL_TRUE},
     {&dispatch, 1, "Narrow", CL_DEVICE_TYPE_GPU, 32, CL_FALSE},
     {&dispatch, 1, "Integrated", CL_DEVICE_TYPE_GPU, 64, CL_TRUE},
     {&dispatch, 1, "Discrete", CL_DEVICE_TYPE_GPU, 64, CL_FALSE},
     {&dispatch, kEmbedded, "Custom", CL_DEVICE_TYPE_CUSTOM, 64, CL_TRUE},
     {&dispatch, kEmbedded, "Short", CL_DEVICE_TYPE_GPU, 64, CL_TRUE},
     {&dispatch, kEmbedded, "Truncating", CL_DEVICE_TYPE_GPU, 64, CL_TRUE, "cles_khr_int64",
      CL_FP_ROUND_TO_ZERO},
     {&dispatch, kEmbedded, "Small", CL_DEVICE_TYPE_GPU, 64, CL_TRUE, "cles_khr_int64"}}};
std::array<_cl_platform_id, 3> platforms{
    {{&dispatch, "Intel(R) OpenCL", std::span(devices).first(1)},
     {&dispatch, "AMD Accelerated", std::span(devices).subspan(1, 3)},
     {&dispatch, "Handheld", std::span(devices).last(4)}}};

struct Reply {
  cl_int bytes(const void* data, std::size_t length) const {
    if (value != nullptr && length > room) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, data, length);
    if (size != nullptr) *size = length;
    return CL_SUCCESS;
  }
  cl_int text(const char* text) const { return bytes(text, std::strlen(text) + 1); }
  template <typename T>
  cl_int plain(T plain) const {
    return bytes(&plain, sizeof(T[1]));
  }

  std::size_t room;
  void* value;
  std::size_t* size;
};

cl_int platform_info(cl_platform_id platform, cl_platform_info which, size_t room, void* value,
                     size_t* size) {
  const Reply reply{room, value, size};
  switch (which) {
    case CL_PLATFORM_NAME: return reply.text(platform->name);
    case CL_PLATFORM_EXTENSIONS: return reply.text("cl_khr_icd");
    case CL_PLATFORM_VERSION: return reply.text("OpenCL 1.2 ");
    default: return reply.text("FAKE");
  }
}

cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids,
                  cl_uint* count) {
  cl_uint found = 0;
  for (_cl_device_id& device : platform->devices) {
    if ((device.type & type) == 0) continue;
    if (found < room) ids[found] = &device;
    ++found;
  }
  if (count != nullptr) *count = found;
  return found == 0 ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

cl_int device_info(cl_device_id device, cl_device_info which, size_t room, void* value,
                   size_t* size) {
  const Reply reply{room, value, size};
  if (device->type == CL_DEVICE_TYPE_CUSTOM && which == CL_DEVICE_MAX_WORK_GROUP_SIZE) {
    return CL_INVALID_VALUE;
  }
  switch (which) {
    case CL_DEVICE_PROFILE:
      return reply.text(device->platform == kEmbedded ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DEVICE_SINGLE_FP_CONFIG: return reply.plain(device->floats);
    case CL_DEVICE_NAME: return reply.text(device->name);
    case CL_DEVICE_TYPE: return reply.plain(device->type);
    case CL_DEVICE_ADDRESS_BITS: return reply.plain(device->address_bits);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return reply.plain(device->is_integrated);
    case CL_DEVICE_PLATFORM: return reply.plain(&platforms.at(device->platform));
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_MAX_COMPUTE_UNITS: return reply.plain(cl_uint{1});
    case CL_DEVICE_EXTENSIONS: return reply.text(device->extensions);
    case CL_DEVICE_VENDOR:
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION: return reply.text("OpenCL 1.2 ");
    default: return reply.plain(cl_ulong{1024});
  }
}

// To the loader, an object is anything that starts with the dispatch table.
template <typename Handle>
Handle any_object() {
  return reinterpret_cast<Handle>(devices.data());
}

// A program has one device, which the tests take to be "Discrete", and the kernels `a` and `b`.
cl_int program_info(cl_program /*program*/, cl_program_info which, size_t room, void* value,
                    size_t* size) {
  const Reply reply{room, value, size};
  switch (which) {
    case CL_PROGRAM_DEVICES: return reply.plain(&devices[3]);
    case CL_PROGRAM_BINARY_SIZES: return reply.plain(state.binary.size());
    case CL_PROGRAM_KERNEL_NAMES: return reply.text("a;b");
    default: state.binary.copy(*static_cast<char**>(value), state.binary.size());
  }
  return CL_SUCCESS;
}

cl_int group_info(cl_kernel /*kernel*/, cl_device_id /*device*/, cl_kernel_work_group_info which,
                  size_t room, void* value, size_t* size) {
  const Reply reply{room, value, size};
  if (which == CL_KERNEL_WORK_GROUP_SIZE) return reply.plain(state.group_limit);
  if (which == CL_KERNEL_LOCAL_MEM_SIZE) return reply.plain(state.local_memory);
  constexpr std::string_view kAttribute = "reqd_work_group_size(";
  const std::size_t at = state.source.find(kAttribute);
  if (at == std::string::npos) return reply.plain(std::array<std::size_t, 3>{});
  return reply.plain(
      std::array<std::size_t, 3>{std::stoul(state.source.substr(at + kAttribute.size())), 1, 1});
}

void serve_programs() {
  dispatch.clCreateProgramWithSource = [](auto, auto, auto texts, auto sizes, auto) {
    state.source.assign(*texts, *sizes);
    return any_object<cl_program>();
  };
  dispatch.clCreateProgramWithBinary = [](auto...) {
    ++state.binaries_loaded;
    return any_object<cl_program>();
  };
  dispatch.clBuildProgram = [](auto, auto, auto, auto options, auto, auto) {
    state.had_options = options != nullptr;
    return CL_SUCCESS;
  };
  dispatch.clGetProgramInfo = program_info;
  dispatch.clGetKernelWorkGroupInfo = group_info;
  dispatch.clSetKernelArg = [](auto...) {
    ++state.arguments_set;
    return std::exchange(state.next_argument_status, CL_SUCCESS);
  };
  dispatch.clEnqueueNDRangeKernel = [](auto, auto, auto, auto, auto global, auto local, auto, auto,
                                       auto event) {
    state.launches.push_back({*global, *local});
    *event = any_object<cl_event>();
    return state.launch_status;
  };
}

cl_int platform_ids(cl_uint room, cl_platform_id* ids, cl_uint* count) {
  dispatch.clGetPlatformInfo = platform_info;
  dispatch.clGetDeviceIDs = device_ids;
  dispatch.clGetDeviceInfo = device_info;
  dispatch.clCreateBuffer = [](auto...) { return any_object<cl_mem>(); };
  dispatch.clCreateCommandQueue = [](auto...) { return any_object<cl_command_queue>(); };
  dispatch.clCreateContext = [](auto...) { return any_object<cl_context>(); };
  dispatch.clCreateKernel = [](auto...) { return any_object<cl_kernel>(); };
  serve_programs();
  // A query among these leaves its answer at zero: complete, no arguments, or an empty log.
  const auto succeed = [](auto...) -> cl_int { return CL_SUCCESS; };
  dispatch.clFinish = succeed;
  dispatch.clGetEventInfo = succeed;
  dispatch.clGetKernelInfo = succeed;
  dispatch.clGetProgramBuildInfo = succeed;
  dispatch.clReleaseCommandQueue = succeed;
  dispatch.clReleaseContext = succeed;
  dispatch.clReleaseEvent = succeed;
  dispatch.clReleaseKernel = succeed;
  dispatch.clReleaseMemObject = succeed;
  dispatch.clReleaseProgram = succeed;
  for (cl_uint i = 0; i < room && i < platforms.size(); ++i) ids[i] = &platforms[i];
  if (count != nullptr) *count = platforms.size();
  return CL_SUCCESS;
}

}  // namespace

gantry::test::FakeOpenCl* fake_opencl() { return &state; }

__attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(const char* func_name) {
  const std::string_view name = func_name;
  if (name == "clIcdGetPlatformIDsKHR") return reinterpret_cast<void*>(platform_ids);
  return name == "clGetPlatformInfo" ? reinterpret_cast<void*>(platform_info) : nullptr;
}
