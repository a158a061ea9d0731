// An open device, as the SDK wants it. gantry/interop/vulkan.h describes the native handles.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "device/queue.hpp"
#include "device/sequence.hpp"
#include "gantry/sdk/extensions.hpp"
#include "native/program.hpp"

namespace gantry::vulkan {

class Device {
 public:
  static constexpr const char* kDeviceHandles[] = {"instance", "physical_device", "device",
                                                   "features", nullptr};
  static constexpr const char* kQueueHandles[] = {"queue", "queue_family", "queue_lock", nullptr};
  static constexpr const char* kAllocationHandles[] = {"buffer", "address", "usage", "memory_flags",
                                                       nullptr};
  static constexpr auto kLanguages = kNativeLanguages;

  explicit Device(const PhysicalDevice& physical) : context_(physical) {}
  Device(const PhysicalDevice& physical, VkDevice device, const LockedQueue& queue)
      : context_(physical, device, queue) {}
  static std::unique_ptr<Device> adopt(sdk::NativeHandles handles, sdk::DeviceList list);

  const std::string& target() const { return target_; }
  gantry_allocation allocate(gantry_memory_kind kind, std::uint64_t size);
  void deallocate(void* allocation) const noexcept;
  static std::uint64_t address(void* allocation) noexcept { return address_of({allocation}); }
  std::unique_ptr<Queue> create_queue();
  std::unique_ptr<Kernel> load(std::string_view code, const gantry_kernel_info& info);
  std::unique_ptr<Sequence> prepare(std::span<const gantry_command> commands) {
    return Sequence::make(context_, allocator_, commands);
  }

  void build(std::string_view language, const gantry_source& source,
             sdk::ProgramOutput output) const;
  std::unique_ptr<Kernel> load_native(std::string_view code, const gantry_kernel_info& info) const;

  // Vulkan counts no references.
  std::uint64_t native(std::string_view name, bool retain);
  std::uint64_t native(Queue& queue, std::string_view name, bool retain) const;
  std::uint64_t native(void* allocation, std::string_view name, bool retain) const;
  std::unique_ptr<Queue> adopt_queue(sdk::NativeHandles handles);
  gantry_wrapped wrap(sdk::NativeHandles handles, std::uint64_t size) const;
  void unwrap(void* allocation) const noexcept;

 private:
  FusedFma fused_fma();
  std::unique_ptr<Allocation> upload(std::string bytes);

  Context context_;
  Allocator allocator_{context_};
  std::string target_ = context_.physical().target().text();
  FeatureChain enabled_{context_.physical().features};
  std::mutex fused_fma_mutex_;
  std::optional<FusedFma> fused_fma_;  // Probed when a kernel first needs to know.
};

}  // namespace gantry::vulkan
