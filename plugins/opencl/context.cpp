#include "context.hpp"

#include <algorithm>

#include "device_list.hpp"
#include "gantry/error.hpp"

namespace gantry::opencl {
namespace {

Owned<cl_context> create_context(const Api& api, cl_device_id device) {
  auto* const platform = query<cl_platform_id>(api.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                              reinterpret_cast<cl_context_properties>(platform), 0};
  return create("open the device", api.clReleaseContext, api.clCreateContext, properties, 1,
                &device, nullptr, nullptr);
}

Owned<cl_context> share_context(const Api& api, cl_device_id device, cl_context context) {
  const auto members = query_list<cl_device_id>(api.clGetContextInfo, context, CL_CONTEXT_DEVICES);
  if (std::ranges::find(members, device) == members.end()) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the OpenCL device is not in that context");
  }
  check(api.clRetainContext(context), "retain the context");
  return {context, api.clReleaseContext};
}

}  // namespace

Context::Context(const Api& api, cl_device_id device, cl_context adopted)
    : api_(api),
      device_(device),
      platform_(platform_of(api, device)),
      handle_(adopted ? share_context(api, device, adopted) : create_context(api, device)),
      service_queue_(create_queue(0)) {}

Owned<cl_command_queue> Context::create_queue(cl_command_queue_properties properties) const {
  return create("create a queue", api_.clReleaseCommandQueue, api_.clCreateCommandQueue, handle(),
                device_, properties);
}

}  // namespace gantry::opencl
