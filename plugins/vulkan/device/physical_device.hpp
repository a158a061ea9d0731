// All that is known of a device without creating a logical one.
#pragma once

#include <cstdint>
#include <optional>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/target.hpp"
#include "device/api.hpp"
#include "features.hpp"
#include "gantry/c/base.h"

namespace gantry::vulkan {

struct PhysicalDevice {
  PhysicalDevice(const Instance& owner, VkPhysicalDevice device);

  const char* name() const { return properties.deviceName; }
  const VkPhysicalDeviceLimits& limits() const { return properties.limits; }

  // Why Gantry cannot run on it, or nothing.
  std::string unusable_reason() const;
  Target target() const;
  // Those for which a shader may ask for this float control.
  Widths widths_with(spv::ExecutionMode control) const;
  // Of the memory types in the set `allowed`, the one that suits `kind` best.
  std::optional<std::uint32_t> memory_type(gantry_memory_kind kind, std::uint32_t allowed) const;
  // Whether the host can use memory of this type as its own, at its usual speed.
  bool is_host_memory(std::uint32_t type) const;
  bool has_extension(std::string_view wanted) const;

  Instance instance;
  VkPhysicalDevice handle;
  VkPhysicalDeviceProperties properties{};
  // These two are zero before Vulkan 1.2.
  VkPhysicalDeviceVulkan11Properties of_1_1{};
  VkPhysicalDeviceVulkan12Properties of_1_2{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::uint64_t max_buffer_size = 0;
  std::vector<VkQueueFamilyProperties> queue_families;
  // The family and the features that Gantry uses. A host that lends its device sets them.
  std::optional<std::uint32_t> queue_family;
  Features features;
};

// In the order of their ids.
std::vector<VkPhysicalDevice> physical_devices(const Instance& instance);

}  // namespace gantry::vulkan
