#include "device.hpp"

#include <utility>

#include "device_list.hpp"
#include "memory.hpp"

namespace gantry::cuda {

Target Device::find_target(bool is_debug) const {
  Target target = target_of(context_.driver(), context_.device());
  target.is_debug = is_debug;
  return target;
}

gantry_allocation Device::allocate(gantry_memory_kind kind, std::uint64_t size) const {
  std::unique_ptr<Allocation> made = kind == GANTRY_MEMORY_PINNED || zero_copy_
                                         ? Allocation::pinned(context_, size)
                                         : Allocation::on_device(context_, size);
  void* const host_address = made->host_address();
  return {.handle = made.release(), .host_address = host_address};
}

void Device::deallocate(void* allocation) const noexcept {
  delete static_cast<Allocation*>(allocation);
}

std::unique_ptr<Kernel> Device::load(std::string_view code, const gantry_kernel_info& info) const {
  ir::CompiledKernel compiled = ir::unpack(code);
  return std::make_unique<Kernel>(std::make_shared<Module>(context_, compiled.code),
                                  ir::entry_name(info.name), std::move(compiled.interface));
}

std::uint64_t Device::native(std::string_view name, bool /*retain*/) const {
  return name == "context" ? to_native(context_.handle()) : to_native(context_.device());
}

std::uint64_t Device::native(Queue& queue, std::string_view /*name*/, bool /*retain*/) const {
  return to_native(queue.stream());
}

std::uint64_t Device::native(void* allocation, std::string_view /*name*/, bool /*retain*/) const {
  return static_cast<const Allocation*>(allocation)->address();
}

std::unique_ptr<Queue> Device::adopt_queue(sdk::NativeHandles handles) const {
  const std::optional<CUstream> stream = handles.find<CUstream>("stream");
  if (!stream) throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the native handle 'stream' is missing");
  return std::make_unique<Queue>(context_, *stream);
}

gantry_wrapped Device::wrap(sdk::NativeHandles handles, std::uint64_t size) const {
  std::unique_ptr<Allocation> borrowed =
      Allocation::borrowed(context_, handles.required<CUdeviceptr>("pointer"), size);
  const CUdeviceptr address = borrowed->address();
  return {.allocation = {.handle = borrowed.release()}, .address = address};
}

}  // namespace gantry::cuda
