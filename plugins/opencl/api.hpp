// OpenCL 1.2, through the ICD loader, which is opened at run time.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#define GANTRY_OPENCL_FUNCTIONS(X) \
  X(clBuildProgram)                \
  X(clCreateBuffer)                \
  X(clCreateCommandQueue)          \
  X(clCreateContext)               \
  X(clCreateKernel)                \
  X(clCreateProgramWithBinary)     \
  X(clCreateProgramWithSource)     \
  X(clCreateSubBuffer)             \
  X(clEnqueueCopyBuffer)           \
  X(clEnqueueFillBuffer)           \
  X(clEnqueueMapBuffer)            \
  X(clEnqueueMarkerWithWaitList)   \
  X(clEnqueueNDRangeKernel)        \
  X(clEnqueueReadBuffer)           \
  X(clEnqueueUnmapMemObject)       \
  X(clEnqueueWriteBuffer)          \
  X(clFinish)                      \
  X(clFlush)                       \
  X(clGetCommandQueueInfo)         \
  X(clGetContextInfo)              \
  X(clGetDeviceIDs)                \
  X(clGetDeviceInfo)               \
  X(clGetEventInfo)                \
  X(clGetEventProfilingInfo)       \
  X(clGetKernelArgInfo)            \
  X(clGetKernelInfo)               \
  X(clGetKernelWorkGroupInfo)      \
  X(clGetMemObjectInfo)            \
  X(clGetPlatformIDs)              \
  X(clGetPlatformInfo)             \
  X(clGetProgramBuildInfo)         \
  X(clGetProgramInfo)              \
  X(clReleaseCommandQueue)         \
  X(clReleaseContext)              \
  X(clReleaseEvent)                \
  X(clReleaseKernel)               \
  X(clReleaseMemObject)            \
  X(clReleaseProgram)              \
  X(clRetainCommandQueue)          \
  X(clRetainContext)               \
  X(clRetainDevice)                \
  X(clRetainMemObject)             \
  X(clSetKernelArg)                \
  X(clWaitForEvents)

namespace gantry::opencl {

struct Api {
  // Touches no driver. Throws GANTRY_ERROR_UNAVAILABLE if there is no loader.
  Api();

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a member's name.
#define GANTRY_DECLARE(name) decltype(&::name) name = nullptr;
  GANTRY_OPENCL_FUNCTIONS(GANTRY_DECLARE)
#undef GANTRY_DECLARE
};

[[noreturn]] void fail(cl_int status, const char* action);
// `status` is that of a command that failed after it was enqueued.
[[noreturn]] void fail_work(cl_int status);
// Waits for the queue's commands, and throws if the driver says that they failed.
void finish(const Api& api, cl_command_queue queue);

// Throws unless `status` is success. `action` completes "OpenCL could not ...".
inline void check(cl_int status, const char* action) {
  if (status != CL_SUCCESS) fail(status, action);
}

// One reference to an object.
template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

// Calls a function whose last parameter takes its status, and owns what it gives.
template <typename Handle, typename Create, typename... Inputs>
Owned<Handle> create(const char* action, cl_int (*release)(Handle), Create* function,
                     Inputs... inputs) {
  cl_int status = CL_SUCCESS;
  Owned<Handle> made(function(inputs..., &status), release);
  check(status, action);
  return made;
}

// These three call one of the clGet...Info functions; `inputs` name the object and the property.
template <typename T, typename Get, typename... Inputs>
T query(Get* get, Inputs... inputs) {
  T value[1]{};
  check(get(inputs..., sizeof value, value, nullptr), "answer a query");
  return value[0];
}

template <typename T, typename Get, typename... Inputs>
std::vector<T> query_list(Get* get, Inputs... inputs) {
  std::size_t size = 0;
  check(get(inputs..., 0, nullptr, &size), "answer a query");
  std::vector<T> values(size / sizeof(T[1]));
  if (size != 0) check(get(inputs..., size, values.data(), nullptr), "answer a query");
  return values;
}

template <typename Get, typename... Inputs>
std::string query_text(Get* get, Inputs... inputs) {
  std::vector<char> text = query_list<char>(get, inputs...);
  text.push_back('\0');
  return text.data();
}

}  // namespace gantry::opencl
