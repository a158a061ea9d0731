// Sharing with a host that uses OpenCL itself; see gantry/interop/opencl.h.
#pragma once

#include <cstdint>

#include "gantry/interop/opencl.h"
#include "gantry/runtime.hpp"

namespace gantry::interop::opencl {

inline cl_context context(const Device& device, bool retain = false) {
  return detail::result_of<cl_context>(gantry_opencl_context, device.handle(), retain);
}
inline cl_device_id device_id(const Device& device, bool retain = false) {
  return detail::result_of<cl_device_id>(gantry_opencl_device, device.handle(), retain);
}
inline cl_command_queue queue(const Stream& stream, bool retain = false) {
  return detail::result_of<cl_command_queue>(gantry_opencl_queue, stream.handle(), retain);
}
inline gantry_opencl_region memory(const Buffer& buffer, bool retain = false) {
  return detail::result_of<gantry_opencl_region>(gantry_opencl_memory, buffer.handle(), retain);
}

inline Device adopt(const Runtime& runtime, cl_context context, cl_device_id id,
                    cl_command_queue default_queue = nullptr) {
  return detail::make<Device>(gantry_opencl_adopt, runtime.handle(), context, id, default_queue);
}
inline Stream adopt(const Device& device, cl_command_queue queue) {
  return detail::make<Stream>(gantry_opencl_adopt_queue, device.handle(), queue);
}
inline Buffer wrap(const Device& device, cl_mem memory, gantry_dtype dtype, std::uint64_t count) {
  return detail::make<Buffer>(gantry_opencl_wrap, device.handle(), memory, dtype, count);
}

}  // namespace gantry::interop::opencl
