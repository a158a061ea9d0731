// From a C handle to the object behind it.
#pragma once

#include "api/boundary.hpp"
#include "kernel/program.hpp"
#include "memory/buffer.hpp"
#include "runtime.hpp"

namespace gantry::core {

// Each throws if the handle is null.
inline Runtime& object(gantry_runtime* handle) {
  return static_cast<Runtime&>(required(handle, "the runtime"));
}
inline Device& object(gantry_device* handle) {
  return static_cast<Device&>(required(handle, "the device"));
}
inline Buffer& object(gantry_buffer* handle) {
  return static_cast<Buffer&>(required(handle, "the buffer"));
}
inline Stream& object(gantry_stream* handle) {
  return static_cast<Stream&>(required(handle, "the stream"));
}
inline Event& object(gantry_event* handle) {
  return static_cast<Event&>(required(handle, "the event"));
}
inline Program& object(gantry_program* handle) {
  return static_cast<Program&>(required(handle, "the program"));
}
inline Kernel& object(gantry_kernel* handle) {
  return static_cast<Kernel&>(required(handle, "the kernel"));
}

// For a function that cannot fail: what `read` gives for the object, or `absent` for a null handle.
template <typename Result, typename Handle, typename Read>
Result property(const Handle* handle, Result absent, Read read) noexcept {
  return handle != nullptr ? read(object(const_cast<Handle*>(handle))) : absent;
}

}  // namespace gantry::core
