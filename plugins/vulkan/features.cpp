#include "features.hpp"

#include <algorithm>
#include <cstddef>

namespace gantry::vulkan {
namespace {

// One VkBool32 of one struct.
struct FeatureFlag {
  Feature feature;
  std::string_view name;
  VkStructureType structure;
  std::size_t offset;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define CORE(feature, member)                                               \
  {Feature::feature, #member, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, \
   offsetof(VkPhysicalDeviceFeatures2, features.member)}
#define FLAG(feature, member, Struct, TYPE)                                        \
  {Feature::feature, #member, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE##_FEATURES, \
   offsetof(VkPhysicalDevice##Struct##Features, member)}
#define SINCE_1_2(feature, member, Struct, TYPE) \
  FLAG(feature, member, Vulkan12, VULKAN_1_2), FLAG(feature, member, Struct, TYPE)
// NOLINTEND(bugprone-macro-parentheses)

constexpr FeatureFlag kFeatureFlags[] = {
    CORE(Int64, shaderInt64),
    CORE(Int16, shaderInt16),
    CORE(Float64, shaderFloat64),
    FLAG(Storage16, storageBuffer16BitAccess, Vulkan11, VULKAN_1_1),
    FLAG(Storage16, storageBuffer16BitAccess, 16BitStorage, 16BIT_STORAGE),
    SINCE_1_2(DeviceAddresses, bufferDeviceAddress, BufferDeviceAddress, BUFFER_DEVICE_ADDRESS),
    SINCE_1_2(TimelineSemaphores, timelineSemaphore, TimelineSemaphore, TIMELINE_SEMAPHORE),
    SINCE_1_2(Int8, shaderInt8, ShaderFloat16Int8, SHADER_FLOAT16_INT8),
    SINCE_1_2(Float16, shaderFloat16, ShaderFloat16Int8, SHADER_FLOAT16_INT8),
    SINCE_1_2(Storage8, storageBuffer8BitAccess, 8BitStorage, 8BIT_STORAGE),
    SINCE_1_2(BufferInt64Atomics, shaderBufferInt64Atomics, ShaderAtomicInt64, SHADER_ATOMIC_INT64),
    SINCE_1_2(SharedInt64Atomics, shaderSharedInt64Atomics, ShaderAtomicInt64, SHADER_ATOMIC_INT64),
    SINCE_1_2(SubgroupExtendedTypes, shaderSubgroupExtendedTypes, ShaderSubgroupExtendedTypes,
              SHADER_SUBGROUP_EXTENDED_TYPES),
    FLAG(SubgroupDynamicBroadcast, subgroupBroadcastDynamicId, Vulkan12, VULKAN_1_2),
    SINCE_1_2(ScalarBlockLayout, scalarBlockLayout, ScalarBlockLayout, SCALAR_BLOCK_LAYOUT),
};

#undef CORE
#undef FLAG
#undef SINCE_1_2

// Calls `visit` with each Feature that the chain has a place for, and that place.
template <typename Visit>
void for_each_flag(VkPhysicalDeviceFeatures2& chain, Visit&& visit) {
  for (auto* link = reinterpret_cast<VkBaseOutStructure*>(&chain); link != nullptr;
       link = link->pNext) {
    for (const FeatureFlag& flag : kFeatureFlags) {
      if (flag.structure != link->sType) continue;
      visit(flag.feature,
            *reinterpret_cast<VkBool32*>(reinterpret_cast<std::byte*>(link) + flag.offset));
    }
  }
}

}  // namespace

std::string_view name_of(Feature feature) {
  return std::ranges::find(kFeatureFlags, feature, &FeatureFlag::feature)->name;
}

Features::Features(const VkPhysicalDeviceFeatures2& chain) {
  VkPhysicalDeviceFeatures2 head = chain;
  for_each_flag(head, [this](Feature feature, VkBool32 flag) {
    if (flag != VK_FALSE) set_.set(static_cast<std::size_t>(feature));
  });
}

FeatureChain::FeatureChain(Features enabled) {
  for_each_flag(core_, [&](Feature feature, VkBool32& flag) { flag = enabled.has(feature); });
}

}  // namespace gantry::vulkan
