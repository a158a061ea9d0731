#include "device/physical_device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

namespace gantry::vulkan {
namespace {

constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
// A memory type with any other property needs a feature that Gantry does not enable, or an image.
constexpr VkMemoryPropertyFlags kOrdinaryMemory =
    kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;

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

// Widths that share one setting must be asked for together.
Widths widths_to_ask(Widths used, Widths supported, VkShaderFloatControlsIndependence apart) {
  Widths asked = 0;
  for (const Widths width : kFloatWidths) {
    Widths tied = 16 | 32 | 64;
    if (apart == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL) tied = width;
    if (apart == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY)
      tied = width == 32 ? 32 : 16 | 64;
    if ((width & used) != 0 && (tied & used & ~supported) == 0) asked |= tied & supported;
  }
  return asked;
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
  if (has_extension(VK_KHR_MAINTENANCE_4_EXTENSION_NAME)) of_1_2.pNext = &buffers;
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
  Target target{.has_doubles = features.has(Feature::Float64),
                .divides_exactly = is_lavapipe,
                .is_mesa = std::string_view(of_1_2.driverInfo).starts_with("Mesa"),
                .is_nvidia = of_1_2.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY,
                .cuts_loops = is_lavapipe};
  const Widths used = target.widths();
  target.keeps_specials = widths_with(spv::ExecutionModeSignedZeroInfNanPreserve) & used;
  target.keeps_subnormals = widths_to_ask(used, widths_with(spv::ExecutionModeDenormPreserve),
                                          of_1_2.denormBehaviorIndependence);
  // It rounds to the nearest unasked. If asked, it flushes subnormal floats in only some
  // operations.
  if (target.is_nvidia) return target;
  target.rounds_to_nearest = widths_to_ask(used, widths_with(spv::ExecutionModeRoundingModeRTE),
                                           of_1_2.roundingModeIndependence);
  return target;
}

Widths PhysicalDevice::widths_with(spv::ExecutionMode control) const {
  const auto widths = [](VkBool32 halves, VkBool32 floats, VkBool32 doubles) {
    return (halves ? 16U : 0) | (floats ? 32U : 0) | (doubles ? 64U : 0);
  };
  switch (control) {
    case spv::ExecutionModeDenormPreserve:
      return widths(of_1_2.shaderDenormPreserveFloat16, of_1_2.shaderDenormPreserveFloat32,
                    of_1_2.shaderDenormPreserveFloat64);
    case spv::ExecutionModeDenormFlushToZero:
      return widths(of_1_2.shaderDenormFlushToZeroFloat16, of_1_2.shaderDenormFlushToZeroFloat32,
                    of_1_2.shaderDenormFlushToZeroFloat64);
    case spv::ExecutionModeSignedZeroInfNanPreserve:
      return widths(of_1_2.shaderSignedZeroInfNanPreserveFloat16,
                    of_1_2.shaderSignedZeroInfNanPreserveFloat32,
                    of_1_2.shaderSignedZeroInfNanPreserveFloat64);
    case spv::ExecutionModeRoundingModeRTE:
      return widths(of_1_2.shaderRoundingModeRTEFloat16, of_1_2.shaderRoundingModeRTEFloat32,
                    of_1_2.shaderRoundingModeRTEFloat64);
    case spv::ExecutionModeRoundingModeRTZ:
      return widths(of_1_2.shaderRoundingModeRTZFloat16, of_1_2.shaderRoundingModeRTZFloat32,
                    of_1_2.shaderRoundingModeRTZFloat64);
    default: return 0;
  }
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
    const VkMemoryPropertyFlags flags = memory.memoryTypes[type].propertyFlags;
    if ((flags & needed) != needed || (flags & ~kOrdinaryMemory) != 0) continue;
    if (!prefers_host || is_host_memory(type)) return type;
    if (!first) first = type;
  }
  return first;
}

bool PhysicalDevice::is_host_memory(std::uint32_t type) const {
  constexpr VkMemoryPropertyFlags kCached = kMappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  return (memory.memoryTypes[type].propertyFlags & kCached) == kCached;
}

bool PhysicalDevice::has_extension(std::string_view wanted) const {
  return std::ranges::any_of(
      enumerate<VkExtensionProperties>(instance.vkEnumerateDeviceExtensionProperties, handle,
                                       nullptr),
      [&](const VkExtensionProperties& extension) { return extension.extensionName == wanted; });
}

std::vector<VkPhysicalDevice> physical_devices(const Instance& instance) {
  return enumerate<VkPhysicalDevice>(instance.vkEnumeratePhysicalDevices, instance.handle);
}

}  // namespace gantry::vulkan
