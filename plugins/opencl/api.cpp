#include "api.hpp"

#include <fmt/format.h>

#include "gantry/error.hpp"
#include "gantry/support/retry.hpp"
#include "gantry/support/shared_library.hpp"

namespace gantry::opencl {
namespace {

// The errors that the plugin's calls can meet.
std::string error_name(cl_int status) {
#define GANTRY_NAME(error) \
  case error: return #error
  switch (status) {
    GANTRY_NAME(CL_BUILD_PROGRAM_FAILURE);
    GANTRY_NAME(CL_COMPILER_NOT_AVAILABLE);
    GANTRY_NAME(CL_DEVICE_NOT_AVAILABLE);
    GANTRY_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    GANTRY_NAME(CL_INVALID_ARG_SIZE);
    GANTRY_NAME(CL_INVALID_ARG_VALUE);
    GANTRY_NAME(CL_INVALID_BINARY);
    GANTRY_NAME(CL_INVALID_BUFFER_SIZE);
    GANTRY_NAME(CL_INVALID_BUILD_OPTIONS);
    GANTRY_NAME(CL_INVALID_COMMAND_QUEUE);
    GANTRY_NAME(CL_INVALID_CONTEXT);
    GANTRY_NAME(CL_INVALID_DEVICE);
    GANTRY_NAME(CL_INVALID_GLOBAL_OFFSET);
    GANTRY_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
    GANTRY_NAME(CL_INVALID_KERNEL_ARGS);
    GANTRY_NAME(CL_INVALID_KERNEL_NAME);
    GANTRY_NAME(CL_INVALID_MEM_OBJECT);
    GANTRY_NAME(CL_INVALID_OPERATION);
    GANTRY_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
    GANTRY_NAME(CL_INVALID_VALUE);
    GANTRY_NAME(CL_INVALID_WORK_GROUP_SIZE);
    GANTRY_NAME(CL_INVALID_WORK_ITEM_SIZE);
    GANTRY_NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    GANTRY_NAME(CL_MAP_FAILURE);
    GANTRY_NAME(CL_MEM_COPY_OVERLAP);
    GANTRY_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    GANTRY_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET);
    GANTRY_NAME(CL_OUT_OF_HOST_MEMORY);
    GANTRY_NAME(CL_OUT_OF_RESOURCES);
    GANTRY_NAME(CL_PROFILING_INFO_NOT_AVAILABLE);
    default: return fmt::format("error {}", status);
  }
#undef GANTRY_NAME
}

// OpenCL has no error for a lost device. After a failed command, its whole context may be unusable.
constexpr const char* kAdviceAfterFault =
    "; the device may be lost, as happens when a kernel uses a bad address or runs too long; "
    "remove it from the runtime and open it again, or restart the process";

bool may_follow_fault(cl_int status) {
  constexpr cl_int kBadAddressOnNvidia = -9999;
  return status == CL_OUT_OF_RESOURCES || status == CL_INVALID_COMMAND_QUEUE ||
         status == CL_INVALID_CONTEXT || status == CL_DEVICE_NOT_AVAILABLE ||
         status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || status == kBadAddressOnNvidia;
}

bool lacks_host_memory(cl_int status) { return status == CL_OUT_OF_HOST_MEMORY; }

}  // namespace

Api::Api() {
  const support::SharedLibrary library("libOpenCL.so.1", "the OpenCL loader");
#define GANTRY_RESOLVE(name) library.resolve(name, #name);
  GANTRY_OPENCL_FUNCTIONS(GANTRY_RESOLVE)
#undef GANTRY_RESOLVE
}

void fail(cl_int status, const char* action) {
  const bool lacks_memory = status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                            status == CL_OUT_OF_HOST_MEMORY || status == CL_INVALID_BUFFER_SIZE;
  throw Error(lacks_memory ? GANTRY_ERROR_OUT_OF_MEMORY : GANTRY_ERROR_DEVICE,
              fmt::format("OpenCL could not {}: {}{}", action, error_name(status),
                          may_follow_fault(status) ? kAdviceAfterFault : ""));
}

void fail_work(cl_int status) {
  throw Error(GANTRY_ERROR_DEVICE, fmt::format("OpenCL could not finish the queued work: {}{}",
                                               error_name(status), kAdviceAfterFault));
}

void finish(const Api& api, cl_command_queue queue) {
  const cl_int status = support::retry([&] { return api.clFinish(queue); }, lacks_host_memory);
  if (status != CL_SUCCESS) fail_work(status);
}

}  // namespace gantry::opencl
