#include "disguise.hpp"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <string_view>

namespace gantry::test {
namespace {

using Functions = std::map<std::string_view, PFN_vkVoidFunction>;

const Functions& own_functions();

// What comes after this layer, for one instance or one device.
struct NextLayer {
  std::function<PFN_vkVoidFunction(const char*)> find;
  // Those that this layer replaces. Asked for later, the loader would give this layer's own.
  Functions replaced;
};

// A handle starts with a pointer that it shares with the instance or the device that it is of.
NextLayer& next_layer(const void* handle) {
  static std::mutex mutex;
  static auto& layers = *new std::map<void*, NextLayer>;
  const std::scoped_lock lock(mutex);
  return layers[*static_cast<void* const*>(handle)];
}

template <typename Owner, typename Find>
void note_next_layer(Owner owner, Find find) {
  NextLayer& next = next_layer(owner);
  next.find = [=](const char* name) { return find(owner, name); };
  for (const auto& [name, own] : own_functions()) next.replaced[name] = next.find(name.data());
}

#define NEXT(handle, name) reinterpret_cast<PFN_##name>(next_layer(handle).replaced.at(#name))

template <typename Struct>
Struct* find_struct(const void* chain, VkStructureType type) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != type) link = link->pNext;
  return reinterpret_cast<Struct*>(const_cast<VkBaseInStructure*>(link));
}

// Takes this layer's link from those that the loader has listed.
template <typename Info>
auto take_link(const void* chain, VkStructureType type) {
  Info* info = find_struct<Info>(chain, type);
  while (info->function != VK_LAYER_LINK_INFO) info = find_struct<Info>(info->pNext, type);
  const auto link = *info->u.pLayerInfo;
  info->u.pLayerInfo = link.pNext;
  return link;
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
  const auto find = take_link<VkLayerInstanceCreateInfo>(
                        info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO)
                        .pfnNextGetInstanceProcAddr;
  const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(
      info, allocator, instance);
  if (result == VK_SUCCESS) note_next_layer(*instance, find);
  return result;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  ++disguise().devices_created;
  const auto find =
      take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO)
          .pfnNextGetDeviceProcAddr;
  const VkResult result = NEXT(physical, vkCreateDevice)(physical, info, allocator, device);
  if (result == VK_SUCCESS) note_next_layer(*device, find);
  return result;
}

void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
  NEXT(physical, vkGetPhysicalDeviceProperties)(physical, properties);
  if (!disguise().is_discrete) return;
  properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  properties->limits.maxMemoryAllocationCount = 4096;
  std::ranges::copy(kDisguisedGroupCounts, properties->limits.maxComputeWorkGroupCount);
}

void get_more_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* chain) {
  NEXT(physical, vkGetPhysicalDeviceProperties2)(physical, chain);
  get_properties(physical, &chain->properties);
  auto* driver = find_struct<VkPhysicalDeviceVulkan12Properties>(
      chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  if (driver != nullptr && disguise().is_discrete) {
    driver->driverID = VK_DRIVER_ID_NVIDIA_PROPRIETARY;
  }
}

void get_memory(VkPhysicalDevice physical, VkPhysicalDeviceMemoryProperties2* chain) {
  NEXT(physical, vkGetPhysicalDeviceMemoryProperties2)(physical, chain);
  if (!disguise().is_discrete) return;
  for (VkMemoryType& type : chain->memoryProperties.memoryTypes) {
    type.propertyFlags &= ~VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  }
}

void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* chain) {
  NEXT(physical, vkGetPhysicalDeviceFeatures2)(physical, chain);
  if (disguise().lacks_doubles) chain->features.shaderFloat64 = VK_FALSE;
  auto* later = find_struct<VkPhysicalDeviceVulkan12Features>(
      chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  if (later != nullptr && disguise().lacks_addresses) later->bufferDeviceAddress = VK_FALSE;
}

VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  ++disguise().allocations;
  return NEXT(device, vkAllocateMemory)(device, info, allocator, memory);
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                          const VkComputePipelineCreateInfo* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  ++disguise().pipelines;
  return NEXT(device, vkCreateComputePipelines)(device, cache, count, infos, allocator, pipelines);
}

VkResult submit_to_queue(VkQueue queue, std::uint32_t count, const VkSubmitInfo* infos,
                         VkFence fence) {
  ++disguise().submissions;
  if (!disguise().is_lost) return NEXT(queue, vkQueueSubmit)(queue, count, infos, fence);
  VkSubmitInfo emptied = infos[count - 1];
  emptied.commandBufferCount = 0;
  return NEXT(queue, vkQueueSubmit)(queue, 1, &emptied, fence);
}

template <typename Owner>
PFN_vkVoidFunction find_function(Owner owner, const char* name) {
  const auto own = own_functions().find(name);
  if (own != own_functions().end()) return own->second;
  return owner != nullptr ? next_layer(owner).find(name) : nullptr;
}

const Functions& own_functions() {
  const auto any = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
  static const Functions& own =
      *new Functions{{"vkAllocateMemory", any(allocate_memory)},
                     {"vkCreateComputePipelines", any(create_pipelines)},
                     {"vkCreateDevice", any(create_device)},
                     {"vkCreateInstance", any(create_instance)},
                     {"vkGetDeviceProcAddr", any(&find_function<VkDevice>)},
                     {"vkGetInstanceProcAddr", any(&find_function<VkInstance>)},
                     {"vkGetPhysicalDeviceFeatures2", any(get_features)},
                     {"vkGetPhysicalDeviceMemoryProperties2", any(get_memory)},
                     {"vkGetPhysicalDeviceProperties", any(get_properties)},
                     {"vkGetPhysicalDeviceProperties2", any(get_more_properties)},
                     {"vkQueueSubmit", any(submit_to_queue)}};
  return own;
}

}  // namespace

Disguise& disguise() {
  static Disguise state;
  return state;
}

}  // namespace gantry::test

// NOLINTBEGIN(readability-identifier-naming): the loader's header has named the parameter.
extern "C" __attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  pVersionStruct->loaderLayerInterfaceVersion = 2;
  pVersionStruct->pfnGetInstanceProcAddr = gantry::test::find_function<VkInstance>;
  pVersionStruct->pfnGetDeviceProcAddr = gantry::test::find_function<VkDevice>;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
// NOLINTEND(readability-identifier-naming)
