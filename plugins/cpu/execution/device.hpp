// The processor, opened as a device.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>

#include "execution/kernel.hpp"
#include "execution/queue.hpp"
#include "execution/sequence.hpp"
#include "gantry/sdk/extensions.hpp"
#include "host.hpp"
#include "target.hpp"

namespace gantry::cpu {

class Device {
 public:
  static constexpr std::uint32_t kTraits =
      GANTRY_TRAIT_ASYNC_TRANSFERS | GANTRY_TRAIT_SURVIVES_FORK;
  static constexpr std::array<const char*, 2> kAllocationHandles{"pointer", nullptr};

  Device(const Target& target, unsigned threads)
      : target_(to_string(target)),
        capacity_{threads, cache_bytes_for(threads)},
        scheduler_(threads) {}

  const std::string& target() const { return target_; }

  static gantry_allocation allocate(gantry_memory_kind /*kind*/, std::uint64_t size) {
    std::byte* const memory = allocate_memory(size).release();
    return {.handle = memory, .host_address = memory};
  }
  static void deallocate(void* handle) { FreeMemory{}(handle); }

  static std::uint64_t native(void* allocation, std::string_view /*name*/, bool /*retain*/) {
    return to_native(allocation);
  }
  static gantry_wrapped wrap(sdk::NativeHandles handles, std::uint64_t /*size*/) {
    void* const memory = handles.required<void*>("pointer");
    return {.allocation = {.handle = memory, .host_address = memory}, .address = to_native(memory)};
  }
  static void unwrap(void* /*allocation*/) noexcept {}

  std::unique_ptr<Queue> create_queue() { return std::make_unique<Queue>(scheduler_, capacity_); }
  std::unique_ptr<Sequence> prepare(std::span<const gantry_command> commands) const {
    return std::make_unique<Sequence>(commands, capacity_);
  }

  static std::unique_ptr<Kernel> load(std::string_view code, const gantry_kernel_info& info) {
    return std::make_unique<Kernel>(code, info);
  }
  static std::unique_ptr<Kernel> load_function(gantry_host_function function,
                                               const gantry_kernel_info& info) {
    return std::make_unique<Kernel>(function, info);
  }

 private:
  std::string target_;
  Capacity capacity_;
  Scheduler scheduler_;
};

}  // namespace gantry::cpu
