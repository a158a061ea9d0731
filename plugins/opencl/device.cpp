#include "device.hpp"

#include <utility>

#include "code.hpp"
#include "device_list.hpp"
#include "memory.hpp"

namespace gantry::opencl {
namespace {

template <typename Handle>
std::uint64_t hand_out(Handle handle, bool retain, cl_int (*add_reference)(Handle)) {
  if (retain) check(add_reference(handle), "retain the handle");
  return to_native(handle);
}

// `text` is the compiler's source, or what `save` made of it.
Program build_portable(const Context& context, const std::string& text, std::string_view name) {
  if (!text.starts_with(kOptionsComment)) return Program::from_binary(context, text, name);
  const std::string options = text.substr(0, text.find('\n')).substr(kOptionsComment.size());
  return Program::from_source(context, text, options, name);
}

}  // namespace

Device::Device(const Api& api, cl_device_id device, bool is_debug, cl_context adopted)
    : context_(api, device, adopted), target_(target_of(api, device, is_debug).text()) {}

gantry_allocation Device::allocate(gantry_memory_kind kind, std::uint64_t size) const {
  auto* const made = new Allocation(context_, kind, size);
  return {.handle = made, .host_address = made->host_address()};
}

void Device::deallocate(void* allocation) const noexcept {
  delete static_cast<Allocation*>(allocation);
}

std::unique_ptr<Kernel> Device::load(std::string_view code, const gantry_kernel_info& info) const {
  Code compiled = Code::unpack(code);
  return std::make_unique<Kernel>(
      context_, std::make_shared<Program>(build_portable(context_, compiled.program, info.name)),
      ir::entry_name(info.name), info, std::move(compiled.signature));
}

// A driver need not have a binary to give.
std::string Device::save(const Kernel& kernel) {
  std::string binary = kernel.program().binary();
  if (binary.empty() || !kernel.signature()) return "";
  return Code{*kernel.signature(), std::move(binary)}.pack();
}

std::uint64_t Device::native(std::string_view name, bool retain) const {
  const Api& api = context_.api();
  if (name == "context") return hand_out(context_.handle(), retain, api.clRetainContext);
  if (name == "device") return hand_out(context_.device(), retain, api.clRetainDevice);
  return to_native(context_.device_property<cl_platform_id>(CL_DEVICE_PLATFORM));
}

// Work in another queue can wait for this one's only once it has been flushed.
std::uint64_t Device::native(Queue& queue, std::string_view /*name*/, bool retain) const {
  queue.flush();
  return hand_out(queue.handle(), retain, context_.api().clRetainCommandQueue);
}

std::uint64_t Device::native(void* allocation, std::string_view /*name*/, bool retain) const {
  auto& memory = *static_cast<Allocation*>(allocation);
  if (memory.host_address() != nullptr) {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                "a pinned buffer stays mapped, so OpenCL commands cannot use it: pass them its "
                "host address");
  }
  return hand_out(memory.buffer(), retain, context_.api().clRetainMemObject);
}

gantry_wrapped Device::wrap(sdk::NativeHandles handles, std::uint64_t size) const {
  return {
      .allocation = {.handle = new Allocation(context_, handles.required<cl_mem>("memory"), size)}};
}

}  // namespace gantry::opencl
