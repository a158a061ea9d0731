#include "device/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

namespace gantry::vulkan {
namespace {

struct Vendor {
  std::uint32_t id;
  const char* name;
  gantry_platform platform = GANTRY_PLATFORM_OTHER;
};

constexpr Vendor kVendors[] = {
    {0x1002, "AMD", GANTRY_PLATFORM_AMD},
    {0x1010, "Imagination"},
    {0x106B, "Apple", GANTRY_PLATFORM_APPLE},
    {0x10DE, "NVIDIA", GANTRY_PLATFORM_NVIDIA},
    {0x13B5, "Arm"},
    {0x14E4, "Broadcom"},
    {0x1AE0, "Google"},
    {0x5143, "Qualcomm"},
    {0x8086, "Intel", GANTRY_PLATFORM_INTEL},
    {VK_VENDOR_ID_MESA, "Mesa"},
};

Vendor vendor_of(std::uint32_t id) {
  const Vendor* known = std::ranges::find(kVendors, id, &Vendor::id);
  return known != std::end(kVendors) ? *known : Vendor{id, nullptr};
}

std::int32_t rank_of(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return 3;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return 2;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return 0;
    default: return 1;
  }
}

gantry_device_kind kind_of(VkPhysicalDeviceType type) {
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU) return GANTRY_DEVICE_CPU;
  return type == VK_PHYSICAL_DEVICE_TYPE_OTHER ? GANTRY_DEVICE_ACCELERATOR : GANTRY_DEVICE_GPU;
}

std::uint64_t free_memory(const PhysicalDevice& device, std::uint32_t heap) {
  if (!device.has_extension(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) return GANTRY_UNKNOWN_SIZE;
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                          &budget};
  device.instance.vkGetPhysicalDeviceMemoryProperties2(device.handle, &chain);
  return budget.heapBudget[heap] - std::min(budget.heapUsage[heap], budget.heapBudget[heap]);
}

// Only vendors' extensions tell. Gives 1 without one.
std::uint32_t compute_units(const PhysicalDevice& device) {
  if (device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) {
    return std::max(std::thread::hardware_concurrency(), 1U);
  }
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCoreProperties2AMD amd{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD};
  VkPhysicalDeviceProperties2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  if (device.has_extension(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) chain.pNext = &nvidia;
  if (device.has_extension(VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME)) chain.pNext = &amd;
  device.instance.vkGetPhysicalDeviceProperties2(device.handle, &chain);
  return std::max({nvidia.shaderSMCount, amd.activeComputeUnitCount, 1U});
}

std::uint64_t gantry_features(const Features& features, bool maps_device_memory) {
  const auto has_both = [&](Feature a, Feature b) { return features.has(a) && features.has(b); };
  std::uint64_t set = GANTRY_FEATURE_ATOMICS;
  if (features.has(Feature::Float64)) set |= GANTRY_FEATURE_FP64;
  // Halves are kept as their bits, and computed with as floats.
  if (has_both(Feature::Int16, Feature::Storage16)) set |= GANTRY_FEATURE_FP16;
  if (has_both(Feature::BufferInt64Atomics, Feature::SharedInt64Atomics)) {
    set |= GANTRY_FEATURE_INT64_ATOMICS;
  }
  if (maps_device_memory) set |= GANTRY_FEATURE_HOST_MAPPING;
  return set;
}

}  // namespace

void describe(const PhysicalDevice& device, sdk::DeviceList list) {
  const VkPhysicalDeviceProperties& properties = device.properties;
  const std::vector<VkPhysicalDevice> all = physical_devices(device.instance);
  const std::uint32_t type = device.memory_type(GANTRY_MEMORY_DEVICE, ~0U).value_or(0);
  const std::uint32_t heap = device.memory.memoryTypes[type].heapIndex;
  const std::uint64_t heap_size = device.memory.memoryHeaps[heap].size;
  const Vendor vendor = vendor_of(properties.vendorID);
  const std::string reason = device.unusable_reason();
  const std::uint32_t version = properties.apiVersion;
  const std::string toolkit =
      fmt::format("Vulkan {}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                  VK_API_VERSION_PATCH(version));
  const std::uint32_t* const extent = properties.limits.maxComputeWorkGroupSize;

  gantry_device_info info{
      .id = static_cast<std::uint32_t>(std::ranges::find(all, device.handle) - all.begin()),
      .name = device.name(),
      .vendor = vendor.name,
      .driver_version = device.of_1_2.driverInfo[0] != '\0' ? device.of_1_2.driverInfo : nullptr,
      .toolkit_version = toolkit.c_str(),
      .unusable_reason = reason.empty() ? nullptr : reason.c_str(),
      .kind = kind_of(properties.deviceType),
      .platform = vendor.platform,
      .is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
      .rank = rank_of(properties.deviceType),
      .compute_major = VK_API_VERSION_MAJOR(version),
      .compute_minor = VK_API_VERSION_MINOR(version),
      .compute_units = compute_units(device),
      .preferred_group_size = std::min(256U, properties.limits.maxComputeWorkGroupInvocations),
      .max_group_size = properties.limits.maxComputeWorkGroupInvocations,
      .max_group_extent = {extent[0], extent[1], extent[2]},
      .features = gantry_features(device.features, device.is_host_memory(type)),
      .local_memory = properties.limits.maxComputeSharedMemorySize,
      .total_memory = heap_size,
      .free_memory = free_memory(device, heap),
      .max_allocation = std::min(heap_size, device.max_buffer_size)};
  std::ranges::copy(device.of_1_1.deviceUUID, info.uuid);
  list.add(info);
}

}  // namespace gantry::vulkan
