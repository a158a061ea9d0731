// A logical device, Gantry's own or the host's, and the owner of an object made on it.
#pragma once

#include <mutex>
#include <utility>

#include "device/physical_device.hpp"
#include "gantry/interop/vulkan.h"

namespace gantry::vulkan {

// Vulkan leaves it to all who submit to a queue to take turns.
struct LockedQueue {
  VkQueue handle;
  gantry_vulkan_queue_lock turn;

  void lock() const { turn.lock(turn.user_data); }
  void unlock() const { turn.unlock(turn.user_data); }
};

class Context : public DeviceFunctions {
 public:
  // Creates a device with one queue and the features that `physical` has.
  explicit Context(const PhysicalDevice& physical);
  // Borrows the host's.
  Context(const PhysicalDevice& physical, VkDevice device, const LockedQueue& queue);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  const PhysicalDevice& physical() const { return physical_; }
  VkDevice device() const { return device_; }
  const LockedQueue& queue() const { return queue_; }

 private:
  PhysicalDevice physical_;
  VkDevice device_;
  LockedQueue queue_;
  std::mutex queue_mutex_;  // Behind the lock of a queue that is not borrowed.
  bool is_borrowed_ = true;
};

template <typename Handle>
class Owned {
 public:
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(VkDevice device, Handle handle, Destroy destroy)
      : device_(device), handle_(handle), destroy_(destroy) {}
  // `action` is as for `check`.
  template <typename Create, typename Info>
  Owned(const Context& context, Create create, const Info& info, Destroy destroy,
        const char* action)
      : device_(context.device()), destroy_(destroy) {
    check(create(device_, &info, nullptr, &handle_), action);
  }
  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) destroy_(device_, handle_, nullptr);
  }

  Handle get() const { return handle_; }
  explicit operator bool() const { return handle_ != VK_NULL_HANDLE; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

}  // namespace gantry::vulkan
