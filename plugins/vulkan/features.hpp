// The Vulkan features that Gantry uses, and where the API keeps each.
#pragma once

#include <vulkan/vulkan.h>

#include <bitset>
#include <cstdint>
#include <string_view>

namespace gantry::vulkan {

enum class Feature : std::uint8_t {
  // Every device needs these three.
  DeviceAddresses,
  Int64,
  TimelineSemaphores,
  // A kernel may need the rest.
  Int8,
  Int16,
  Float16,
  Float64,
  Storage8,
  Storage16,
  BufferInt64Atomics,
  SharedInt64Atomics,
  SubgroupExtendedTypes,
  SubgroupDynamicBroadcast,
  ScalarBlockLayout,
};

inline constexpr std::size_t kFeatureCount = static_cast<int>(Feature::ScalarBlockLayout) + 1;

// Vulkan's name for it, such as "shaderFloat64".
std::string_view name_of(Feature feature);

class Features {
 public:
  Features() = default;
  // Reads the whole chain, with features in Vulkan 1.1's and 1.2's structs or in their own.
  explicit Features(const VkPhysicalDeviceFeatures2& chain);

  bool has(Feature feature) const { return set_[static_cast<std::size_t>(feature)]; }

 private:
  std::bitset<kFeatureCount> set_;
};

// A chain with room for every Feature, to be filled by a driver or given to one.
class FeatureChain {
 public:
  explicit FeatureChain(Features enabled = {});
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;

  VkPhysicalDeviceFeatures2& head() { return core_; }

 private:
  VkPhysicalDeviceVulkan12Features of_1_2_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features of_1_1_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                           &of_1_2_};
  VkPhysicalDeviceFeatures2 core_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &of_1_1_};
};

}  // namespace gantry::vulkan
