#include "device/context.hpp"

namespace gantry::vulkan {
namespace {

VkDevice create_device(const PhysicalDevice& physical) {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = physical.queue_family.value(),
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  FeatureChain enabled(physical.features);
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &enabled.head(),
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue};
  VkDevice device = VK_NULL_HANDLE;
  check(physical.instance.vkCreateDevice(physical.handle, &info, nullptr, &device),
        "create a device");
  return device;
}

}  // namespace

Context::Context(const PhysicalDevice& physical) : Context(physical, create_device(physical), {}) {
  is_borrowed_ = false;
  vkGetDeviceQueue(device_, *physical.queue_family, 0, &queue_.handle);
  queue_.turn = {.lock = [](void* mutex) { static_cast<std::mutex*>(mutex)->lock(); },
                 .unlock = [](void* mutex) { static_cast<std::mutex*>(mutex)->unlock(); },
                 .user_data = &queue_mutex_};
}

Context::Context(const PhysicalDevice& physical, VkDevice device, const LockedQueue& queue)
    : DeviceFunctions(physical.instance, device),
      physical_(physical),
      device_(device),
      queue_(queue) {}

Context::~Context() {
  if (!is_borrowed_) vkDestroyDevice(device_, nullptr);
}

}  // namespace gantry::vulkan
