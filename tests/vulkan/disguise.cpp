#include "disguise.hpp"

#include <vulkan/vk_layer.h>

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <utility>

#include "common/saboteur.hpp"

namespace gantry::test {
namespace {

using Functions = std::map<std::string_view, PFN_vkVoidFunction>;

const Functions& own_functions();

Saboteur saboteur;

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

// Whether a function makes an object or ends one, or tells of a lost device once its work has
// stopped.
enum class Sort { Plain, Maker, Wait, Poll, Ender };

// Polls in a row count as one call, however long the work takes.
thread_local bool was_polling = false;

template <Sort kSort, typename Call>
VkResult sabotaged(const Call& call) {
  const bool polls_again = std::exchange(was_polling, kSort == Sort::Poll) && was_polling;
  if (!polls_again && saboteur.strikes()) return VK_ERROR_OUT_OF_HOST_MEMORY;
  const VkResult result = call();
  if (kSort == Sort::Maker && result == VK_SUCCESS) ++saboteur.live_objects;
  return (kSort == Sort::Wait || kSort == Sort::Poll) && saboteur.is_lost ? VK_ERROR_DEVICE_LOST
                                                                          : result;
}

// `Name` is a lambda that gives the function's name.
template <Sort kSort, typename Name, typename Result, typename Owner, typename... Inputs>
Functions::value_type passed_on(Name name, Result (* /*type*/)(Owner, Inputs...)) {
  using Function = Result (*)(Owner, Inputs...);
  const Function own = [](Owner owner, Inputs... inputs) -> Result {
    const auto next = reinterpret_cast<Function>(next_layer(owner).replaced.at(Name{}()));
    if constexpr (kSort == Sort::Ender) {
      --saboteur.live_objects;
      next(owner, inputs...);
    } else {
      return sabotaged<kSort>([&] { return next(owner, inputs...); });
    }
  };
  return {name(), reinterpret_cast<PFN_vkVoidFunction>(own)};
}

#define PASS_ON(sort, name) passed_on<Sort::sort>([] { return #name; }, PFN_##name{})
#define PASS_ON_OBJECT(type) PASS_ON(Maker, vkCreate##type), PASS_ON(Ender, vkDestroy##type)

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
  const VkResult result = sabotaged<Sort::Maker>(
      [&] { return NEXT(physical, vkCreateDevice)(physical, info, allocator, device); });
  if (result == VK_SUCCESS) note_next_layer(*device, find);
  return result;
}

void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* properties) {
  NEXT(physical, vkGetPhysicalDeviceProperties)(physical, properties);
  if (disguise().is_modest) properties->limits.maxPerStageResources = 2;
  if (!disguise().is_discrete) return;
  properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  properties->limits.maxMemoryAllocationCount = 4096;
  std::ranges::copy(kDisguisedGroupCounts, properties->limits.maxComputeWorkGroupCount);
}

void get_more_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* chain) {
  NEXT(physical, vkGetPhysicalDeviceProperties2)(physical, chain);
  get_properties(physical, &chain->properties);
  auto* subgroups = find_struct<VkPhysicalDeviceVulkan11Properties>(
      chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
  if (subgroups != nullptr && disguise().is_modest) {
    subgroups->subgroupSupportedOperations =
        VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT;
  }
  auto* driver = find_struct<VkPhysicalDeviceVulkan12Properties>(
      chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  if (driver == nullptr) return;
  if (disguise().is_modest) driver->shaderDenormFlushToZeroFloat32 = VK_FALSE;
  if (disguise().is_discrete) driver->driverID = VK_DRIVER_ID_NVIDIA_PROPRIETARY;
  if (disguise().ties_rounding)
    driver->roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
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
  if (later == nullptr) return;
  if (disguise().lacks_addresses) later->bufferDeviceAddress = VK_FALSE;
  if (disguise().is_modest) {
    later->shaderSubgroupExtendedTypes = later->subgroupBroadcastDynamicId =
        later->shaderSharedInt64Atomics = VK_FALSE;
  }
}

VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo* info,
                         const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  ++disguise().allocations;
  return sabotaged<Sort::Maker>(
      [&] { return NEXT(device, vkAllocateMemory)(device, info, allocator, memory); });
}

VkResult create_shader(VkDevice device, const VkShaderModuleCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkShaderModule* shader) {
  constexpr std::size_t kHeaderWords = 5;
  std::uint32_t widths = 0;
  for (std::size_t at = kHeaderWords; at < info->codeSize / 4;
       at += info->pCode[at] >> spv::WordCountShift) {
    const std::uint32_t* const words = info->pCode + at;
    const bool is_mode = (words[0] & spv::OpCodeMask) == spv::OpExecutionMode;
    if (is_mode && words[2] == spv::ExecutionModeRoundingModeRTE) widths += words[3];
  }
  disguise().rounded_widths = widths;
  return sabotaged<Sort::Maker>(
      [&] { return NEXT(device, vkCreateShaderModule)(device, info, allocator, shader); });
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                          const VkComputePipelineCreateInfo* infos,
                          const VkAllocationCallbacks* allocator, VkPipeline* pipelines) {
  ++disguise().pipelines;
  return sabotaged<Sort::Maker>([&] {
    return NEXT(device, vkCreateComputePipelines)(device, cache, count, infos, allocator,
                                                  pipelines);
  });
}

VkResult submit_to_queue(VkQueue queue, std::uint32_t count, const VkSubmitInfo* infos,
                         VkFence fence) {
  ++disguise().submissions;
  if (saboteur.is_lost) return VK_ERROR_DEVICE_LOST;
  if (saboteur.strikes()) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  if (!disguise().is_lost) return NEXT(queue, vkQueueSubmit)(queue, count, infos, fence);
  VkSubmitInfo emptied = infos[count - 1];
  emptied.commandBufferCount = 0;
  return NEXT(queue, vkQueueSubmit)(queue, 1, &emptied, fence);
}

VkResult read_semaphore(VkDevice device, VkSemaphore semaphore, std::uint64_t* value) {
  if (saboteur.is_lost) NEXT(device, vkDeviceWaitIdle)(device);
  const VkResult result = sabotaged<Sort::Poll>(
      [&] { return NEXT(device, vkGetSemaphoreCounterValue)(device, semaphore, value); });
  if (disguise().counts_nothing) *value = 0;
  return result;
}

VkResult wait_for_semaphores(VkDevice device, const VkSemaphoreWaitInfo* info,
                             std::uint64_t timeout) {
  if (disguise().early_timeouts > 0) {
    --disguise().early_timeouts;
    return VK_TIMEOUT;
  }
  return sabotaged<Sort::Wait>(
      [&] { return NEXT(device, vkWaitSemaphores)(device, info, timeout); });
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
                     {"vkCreateShaderModule", any(create_shader)},
                     {"vkGetDeviceProcAddr", any(&find_function<VkDevice>)},
                     {"vkGetInstanceProcAddr", any(&find_function<VkInstance>)},
                     {"vkGetPhysicalDeviceFeatures2", any(get_features)},
                     {"vkGetPhysicalDeviceMemoryProperties2", any(get_memory)},
                     {"vkGetPhysicalDeviceProperties", any(get_properties)},
                     {"vkGetPhysicalDeviceProperties2", any(get_more_properties)},
                     {"vkGetSemaphoreCounterValue", any(read_semaphore)},
                     {"vkQueueSubmit", any(submit_to_queue)},
                     {"vkWaitSemaphores", any(wait_for_semaphores)},
                     PASS_ON(Ender, vkDestroyDevice),
                     PASS_ON(Ender, vkDestroyPipeline),
                     PASS_ON(Ender, vkDestroyShaderModule),
                     PASS_ON(Ender, vkFreeMemory),
                     PASS_ON(Plain, vkAllocateCommandBuffers),
                     PASS_ON(Plain, vkBeginCommandBuffer),
                     PASS_ON(Plain, vkBindBufferMemory),
                     PASS_ON(Plain, vkDeviceWaitIdle),
                     PASS_ON(Plain, vkEndCommandBuffer),
                     PASS_ON(Plain, vkEnumeratePhysicalDevices),
                     PASS_ON(Plain, vkMapMemory),
                     PASS_ON(Plain, vkResetCommandPool),
                     PASS_ON(Plain, vkResetEvent),
                     PASS_ON(Wait, vkGetEventStatus),
                     PASS_ON_OBJECT(Buffer),
                     PASS_ON_OBJECT(CommandPool),
                     PASS_ON_OBJECT(Event),
                     PASS_ON_OBJECT(PipelineLayout),
                     PASS_ON_OBJECT(QueryPool),
                     PASS_ON_OBJECT(Semaphore)};
  return own;
}

}  // namespace

Disguise& disguise() {
  static Disguise state;
  return state;
}

}  // namespace gantry::test

gantry::test::Saboteur* gantry_test_saboteur() { return &gantry::test::saboteur; }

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
