#include "device/physical_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>
#include <thread>

namespace gantry::vulkan {
namespace {

constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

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

bool has_extension(const PhysicalDevice& device, std::string_view name) {
  return std::ranges::any_of(
      enumerate<VkExtensionProperties>(device.instance.vkEnumerateDeviceExtensionProperties,
                                       device.handle, nullptr),
      [&](const VkExtensionProperties& extension) { return extension.extensionName == name; });
}

std::uint64_t free_memory(const PhysicalDevice& device, std::uint32_t heap) {
  if (!has_extension(device, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) return GANTRY_UNKNOWN_SIZE;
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
  if (has_extension(device, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) chain.pNext = &nvidia;
  if (has_extension(device, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME)) chain.pNext = &amd;
  device.instance.vkGetPhysicalDeviceProperties2(device.handle, &chain);
  return std::max({nvidia.shaderSMCount, amd.activeComputeUnitCount, 1U});
}

// One without graphics starts work sooner, but is not worth the loss of timestamps.
std::optional<std::uint32_t> best_compute_family(
    const std::vector<VkQueueFamilyProperties>& families) {
  std::optional<std::uint32_t> first;
  for (std::uint32_t i = 0; i < families.size(); ++i) {
    const VkQueueFlags flags = families[i].queueFlags;
    if ((flags & VK_QUEUE_COMPUTE_BIT) == 0) continue;
    if ((flags & VK_QUEUE_GRAPHICS_BIT) == 0 && families[i].timestampValidBits != 0) return i;
    if (!first) first = i;
  }
  return first;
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

PhysicalDevice::PhysicalDevice(const Instance& owner, VkPhysicalDevice device)
    : instance(owner),
      handle(device),
      queue_families(enumerate<VkQueueFamilyProperties>(
          owner.vkGetPhysicalDeviceQueueFamilyProperties, device)) {
  instance.vkGetPhysicalDeviceProperties(handle, &properties);
  VkPhysicalDeviceMemoryProperties2 heaps{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
  instance.vkGetPhysicalDeviceMemoryProperties2(handle, &heaps);
  memory = heaps.memoryProperties;
  queue_family = best_compute_family(queue_families);
  if (properties.apiVersion < kApiVersion) return;

  of_1_2 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  of_1_1 = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES, &of_1_2};
  VkPhysicalDeviceProperties2 chain{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &of_1_1};
  VkPhysicalDeviceMaintenance4Properties buffers{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES,
      .maxBufferSize = UINT64_MAX};
  if (has_extension(*this, VK_KHR_MAINTENANCE_4_EXTENSION_NAME)) of_1_2.pNext = &buffers;
  instance.vkGetPhysicalDeviceProperties2(handle, &chain);
  of_1_1.pNext = of_1_2.pNext = nullptr;
  max_buffer_size = std::min(of_1_1.maxMemoryAllocationSize, buffers.maxBufferSize);

  FeatureChain supported;
  instance.vkGetPhysicalDeviceFeatures2(handle, &supported.head());
  features = Features(supported.head());
}

std::string PhysicalDevice::unusable_reason() const {
  if (properties.apiVersion < kApiVersion) return "its driver is older than Vulkan 1.2";
  for (const Feature needed :
       {Feature::DeviceAddresses, Feature::Int64, Feature::TimelineSemaphores}) {
    if (!features.has(needed)) return fmt::format("it lacks the feature {}", name_of(needed));
  }
  const bool computes = queue_family && *queue_family < queue_families.size() &&
                        (queue_families[*queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
  return computes ? "" : "it has no queue of a compute family";
}

Target PhysicalDevice::target() const {
  const bool is_lavapipe = of_1_2.driverID == VK_DRIVER_ID_MESA_LLVMPIPE;
  const bool has_doubles = features.has(Feature::Float64);
  // Where widths share one setting, asking for it on some widths only is not allowed.
  const VkShaderFloatControlsIndependence apart = of_1_2.denormBehaviorIndependence;
  return {.has_doubles = has_doubles,
          .keeps_specials_32 = of_1_2.shaderSignedZeroInfNanPreserveFloat32 != VK_FALSE,
          .keeps_specials_64 = has_doubles && of_1_2.shaderSignedZeroInfNanPreserveFloat64,
          .keeps_subnormals_32 = of_1_2.shaderDenormPreserveFloat32 &&
                                 apart != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE,
          .keeps_subnormals_64 = has_doubles && of_1_2.shaderDenormPreserveFloat64 &&
                                 apart == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
          .divides_exactly = is_lavapipe,
          .is_mesa = std::string_view(of_1_2.driverInfo).starts_with("Mesa"),
          .is_nvidia = of_1_2.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY,
          .cuts_loops = is_lavapipe};
}

// Vulkan lists the plainest types first, so among equals the first is taken.
std::optional<std::uint32_t> PhysicalDevice::memory_type(gantry_memory_kind kind,
                                                         std::uint32_t allowed) const {
  const bool is_pinned = kind == GANTRY_MEMORY_PINNED;
  const VkMemoryPropertyFlags needed =
      is_pinned ? kMappable : VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  const bool prefers_host =
      is_pinned || properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  std::optional<std::uint32_t> first;
  for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((allowed >> type & 1) == 0) continue;
    if ((memory.memoryTypes[type].propertyFlags & needed) != needed) continue;
    if (!prefers_host || is_host_memory(type)) return type;
    if (!first) first = type;
  }
  return first;
}

bool PhysicalDevice::is_host_memory(std::uint32_t type) const {
  constexpr VkMemoryPropertyFlags kCached = kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  return (memory.memoryTypes[type].propertyFlags & kCached) == kCached;
}

void PhysicalDevice::describe(sdk::DeviceList list) const {
  const std::vector<VkPhysicalDevice> all = physical_devices(instance);
  const std::uint32_t type = memory_type(GANTRY_MEMORY_DEVICE, ~0U).value_or(0);
  const std::uint32_t heap = memory.memoryTypes[type].heapIndex;
  const std::uint64_t heap_size = memory.memoryHeaps[heap].size;
  const Vendor vendor = vendor_of(properties.vendorID);
  const std::string reason = unusable_reason();
  const std::uint32_t version = properties.apiVersion;
  const std::string toolkit =
      fmt::format("Vulkan {}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                  VK_API_VERSION_PATCH(version));
  const std::uint32_t* const extent = limits().maxComputeWorkGroupSize;

  gantry_device_info info{
      .id = static_cast<std::uint32_t>(std::ranges::find(all, handle) - all.begin()),
      .name = name(),
      .vendor = vendor.name,
      .driver_version = of_1_2.driverInfo[0] != '\0' ? of_1_2.driverInfo : nullptr,
      .toolkit_version = toolkit.c_str(),
      .unusable_reason = reason.empty() ? nullptr : reason.c_str(),
      .kind = kind_of(properties.deviceType),
      .platform = vendor.platform,
      .is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
      .rank = rank_of(properties.deviceType),
      .compute_major = VK_API_VERSION_MAJOR(version),
      .compute_minor = VK_API_VERSION_MINOR(version),
      .compute_units = compute_units(*this),
      .preferred_group_size = std::min(256U, limits().maxComputeWorkGroupInvocations),
      .max_group_size = limits().maxComputeWorkGroupInvocations,
      .max_group_extent = {extent[0], extent[1], extent[2]},
      .features = gantry_features(features, is_host_memory(type)),
      .local_memory = limits().maxComputeSharedMemorySize,
      .total_memory = heap_size,
      .free_memory = free_memory(*this, heap),
      .max_allocation = std::min(heap_size, max_buffer_size)};
  std::ranges::copy(of_1_1.deviceUUID, info.uuid);
  list.add(info);
}

std::vector<VkPhysicalDevice> physical_devices(const Instance& instance) {
  return enumerate<VkPhysicalDevice>(instance.vkEnumeratePhysicalDevices, instance.handle);
}

}  // namespace gantry::vulkan
