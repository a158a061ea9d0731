// The Vulkan API, opened at run time.
#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <type_traits>
#include <vector>

#define GANTRY_VULKAN_INSTANCE_FUNCTIONS(X) \
  X(vkCreateDevice)                         \
  X(vkEnumerateDeviceExtensionProperties)   \
  X(vkEnumeratePhysicalDevices)             \
  X(vkGetDeviceProcAddr)                    \
  X(vkGetPhysicalDeviceFeatures2)           \
  X(vkGetPhysicalDeviceMemoryProperties2)   \
  X(vkGetPhysicalDeviceProperties)          \
  X(vkGetPhysicalDeviceProperties2)         \
  X(vkGetPhysicalDeviceQueueFamilyProperties)

#define GANTRY_VULKAN_DEVICE_FUNCTIONS(X) \
  X(vkAllocateCommandBuffers)             \
  X(vkAllocateDescriptorSets)             \
  X(vkAllocateMemory)                     \
  X(vkBeginCommandBuffer)                 \
  X(vkBindBufferMemory)                   \
  X(vkCmdBindDescriptorSets)              \
  X(vkCmdBindPipeline)                    \
  X(vkCmdCopyBuffer)                      \
  X(vkCmdCopyQueryPoolResults)            \
  X(vkCmdDispatch)                        \
  X(vkCmdExecuteCommands)                 \
  X(vkCmdFillBuffer)                      \
  X(vkCmdPipelineBarrier)                 \
  X(vkCmdPushConstants)                   \
  X(vkCmdResetQueryPool)                  \
  X(vkCmdSetEvent)                        \
  X(vkCmdWriteTimestamp)                  \
  X(vkCreateBuffer)                       \
  X(vkCreateCommandPool)                  \
  X(vkCreateComputePipelines)             \
  X(vkCreateDescriptorPool)               \
  X(vkCreateDescriptorSetLayout)          \
  X(vkCreateEvent)                        \
  X(vkCreatePipelineLayout)               \
  X(vkCreateQueryPool)                    \
  X(vkCreateSemaphore)                    \
  X(vkCreateShaderModule)                 \
  X(vkDestroyBuffer)                      \
  X(vkDestroyCommandPool)                 \
  X(vkDestroyDescriptorPool)              \
  X(vkDestroyDescriptorSetLayout)         \
  X(vkDestroyDevice)                      \
  X(vkDestroyEvent)                       \
  X(vkDestroyPipeline)                    \
  X(vkDestroyPipelineLayout)              \
  X(vkDestroyQueryPool)                   \
  X(vkDestroySemaphore)                   \
  X(vkDestroyShaderModule)                \
  X(vkEndCommandBuffer)                   \
  X(vkFreeMemory)                         \
  X(vkGetBufferDeviceAddress)             \
  X(vkGetBufferMemoryRequirements)        \
  X(vkGetDeviceQueue)                     \
  X(vkGetEventStatus)                     \
  X(vkGetSemaphoreCounterValue)           \
  X(vkMapMemory)                          \
  X(vkQueueSubmit)                        \
  X(vkResetCommandPool)                   \
  X(vkResetDescriptorPool)                \
  X(vkResetEvent)                         \
  X(vkUpdateDescriptorSets)               \
  X(vkWaitSemaphores)

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a member's name.
#define GANTRY_VULKAN_DECLARE(name) PFN_##name name = nullptr;

namespace gantry::vulkan {

inline constexpr std::uint32_t kApiVersion = VK_API_VERSION_1_2;

[[noreturn]] void fail(VkResult result, const char* action);
bool lacks_memory(VkResult result);

// Throws if `result` is an error. `action` completes "Vulkan could not ...".
inline void check(VkResult result, const char* action) {
  if (result < VK_SUCCESS) fail(result, action);
}

// What a function gives that is called once for the count and once for the items.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments) {
  std::uint32_t count = 0;
  const auto ask = [&](Item* items) {
    if constexpr (std::is_void_v<decltype(function(arguments..., &count, items))>) {
      function(arguments..., &count, items);
    } else {
      check(function(arguments..., &count, items), "describe its devices");
    }
  };
  ask(nullptr);
  std::vector<Item> items(count);
  ask(items.data());
  items.resize(count);
  return items;
}

// An instance, which it does not own, and the functions that serve it.
struct Instance {
  explicit Instance(VkInstance instance);
  // Throws GANTRY_ERROR_UNAVAILABLE if there is no loader or no driver.
  static Instance create();

  VkInstance handle;
  GANTRY_VULKAN_INSTANCE_FUNCTIONS(GANTRY_VULKAN_DECLARE)
};

struct DeviceFunctions {
  DeviceFunctions(const Instance& instance, VkDevice device);

  GANTRY_VULKAN_DEVICE_FUNCTIONS(GANTRY_VULKAN_DECLARE)
};

}  // namespace gantry::vulkan
