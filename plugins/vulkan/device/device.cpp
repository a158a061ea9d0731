#include "device/device.hpp"

#include <utility>

#include "device/fma_probe.hpp"

namespace gantry::vulkan {

gantry_allocation Device::allocate(gantry_memory_kind kind, std::uint64_t size) {
  Buffer* const buffer = allocator_.allocate(kind, size).release();
  return {.handle = buffer, .host_address = buffer->host};
}

void Device::deallocate(void* allocation) const noexcept {
  delete static_cast<Allocation*>(static_cast<Buffer*>(allocation));
}

std::unique_ptr<Queue> Device::create_queue() {
  return std::make_unique<Queue>(context_, allocator_, context_.queue(), /*is_shared=*/false);
}

std::unique_ptr<Kernel> Device::load(std::string_view code, const gantry_kernel_info& info) {
  Shader shader = unpack(code);
  const FusedFma fused = shader.needs_fused_fma ? fused_fma() : FusedFma{};
  std::unique_ptr<Allocation> constants = upload(std::exchange(shader.interface.constants, {}));
  return std::make_unique<Kernel>(context_, info.name, std::move(shader), fused,
                                  std::move(constants));
}

void Device::build(std::string_view language, const gantry_source& source,
                   sdk::ProgramOutput output) const {
  build_native(context_.physical(), language, source, output);
}

std::unique_ptr<Kernel> Device::load_native(std::string_view code,
                                            const gantry_kernel_info& info) const {
  return std::make_unique<Kernel>(context_, info.name, native_shader(code, info));
}

FusedFma Device::fused_fma() {
  const std::scoped_lock lock(fused_fma_mutex_);
  if (!fused_fma_) fused_fma_ = probe_fma(context_, allocator_);
  return *fused_fma_;
}

// Null for no bytes.
std::unique_ptr<Allocation> Device::upload(std::string bytes) {
  if (bytes.empty()) return nullptr;
  std::unique_ptr<Allocation> memory = allocator_.allocate(GANTRY_MEMORY_DEVICE, bytes.size());
  const std::unique_ptr<Queue> queue = create_queue();
  queue->upload({.region = memory->region(0, bytes.size()), .host = bytes.data()});
  queue->finish();
  return memory;
}

}  // namespace gantry::vulkan
