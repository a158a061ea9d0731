// The members of Device that share objects with the host.
#include <fmt/core.h>

#include "device/description.hpp"
#include "device/device.hpp"

namespace gantry::vulkan {
namespace {

[[noreturn]] void refuse_handles(gantry_status status, std::string_view action,
                                 std::string_view reason) {
  throw Error(status, fmt::format("cannot {}: {}", action, reason));
}

LockedQueue queue_from(sdk::NativeHandles handles) {
  const auto& turn = *handles.required<const gantry_vulkan_queue_lock*>("queue_lock");
  if (turn.lock == nullptr || turn.unlock == nullptr) {
    refuse_handles(GANTRY_ERROR_INVALID_ARGUMENT, "adopt the queue",
                   "its lock lacks a function, and Gantry submits from threads of its own");
  }
  return {handles.required<VkQueue>("queue"), turn};
}

std::uint32_t family_from(sdk::NativeHandles handles) {
  if (const auto family = handles.find<std::uint32_t>("queue_family")) return *family;
  refuse_handles(GANTRY_ERROR_INVALID_ARGUMENT, "adopt the queue", "'queue_family' is missing");
}

void check_wrappable(VkBufferUsageFlags usage, VkMemoryAllocateFlags memory_flags) {
  const auto expect = [](VkFlags flags, VkFlags needed, std::string_view reason) {
    if ((flags & needed) != needed)
      refuse_handles(GANTRY_ERROR_UNSUPPORTED, "wrap the buffer", reason);
  };
  expect(usage, VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
         "it has no device address without VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT");
  expect(memory_flags, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
         "its memory has no device address without VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT");
  expect(usage, VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
         "copies need VK_BUFFER_USAGE_TRANSFER_SRC_BIT and VK_BUFFER_USAGE_TRANSFER_DST_BIT");
}

}  // namespace

std::unique_ptr<Device> Device::adopt(sdk::NativeHandles handles, sdk::DeviceList list) {
  const Instance instance(handles.required<VkInstance>("instance"));
  PhysicalDevice physical(instance, handles.required<VkPhysicalDevice>("physical_device"));
  physical.features = Features(*handles.required<const VkPhysicalDeviceFeatures2*>("features"));
  physical.queue_family = family_from(handles);
  if (const std::string reason = physical.unusable_reason(); !reason.empty()) {
    refuse_handles(GANTRY_ERROR_UNSUPPORTED,
                   fmt::format("adopt {} as the host created it", physical.name()), reason);
  }
  auto device =
      std::make_unique<Device>(physical, handles.required<VkDevice>("device"), queue_from(handles));
  describe(physical, list);
  return device;
}

std::uint64_t Device::native(std::string_view name, bool /*retain*/) {
  if (name == "instance") return to_native(context_.physical().instance.handle);
  if (name == "physical_device") return to_native(context_.physical().handle);
  return name == "device" ? to_native(context_.device()) : to_native(&enabled_.head());
}

std::uint64_t Device::native(Queue& queue, std::string_view name, bool /*retain*/) const {
  const LockedQueue& shared = queue.timeline().share();
  if (name == "queue_family") return *context_.physical().queue_family;
  return name == "queue" ? to_native(shared.handle) : to_native(&shared.turn);
}

std::uint64_t Device::native(void* allocation, std::string_view name, bool /*retain*/) const {
  const Buffer& buffer = *static_cast<const Buffer*>(allocation);
  if (name == "buffer") return to_native(buffer.handle);
  if (name == "address") return buffer.address;
  return name == "usage" ? buffer.usage : VkFlags{VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
}

std::unique_ptr<Queue> Device::adopt_queue(sdk::NativeHandles handles) {
  const std::uint32_t family = *context_.physical().queue_family;
  if (family_from(handles) != family) {
    refuse_handles(GANTRY_ERROR_UNSUPPORTED, "adopt the queue",
                   fmt::format("it is of family {}, and the device's buffers belong to family {}",
                               family_from(handles), family));
  }
  return std::make_unique<Queue>(context_, allocator_, queue_from(handles), /*is_shared=*/true);
}

gantry_wrapped Device::wrap(sdk::NativeHandles handles, std::uint64_t size) const {
  auto buffer = std::make_unique<Buffer>(Buffer{
      handles.required<VkBuffer>("buffer"), handles.find<VkBufferUsageFlags>("usage").value_or(0)});
  check_wrappable(buffer->usage, handles.find<VkMemoryAllocateFlags>("memory_flags").value_or(0));
  VkMemoryRequirements needs{};
  context_.vkGetBufferMemoryRequirements(context_.device(), buffer->handle, &needs);
  if (size > needs.size) {
    refuse_handles(GANTRY_ERROR_INVALID_ARGUMENT, "wrap the buffer",
                   fmt::format("it has at most {} bytes, not {}", needs.size, size));
  }
  const VkDeviceAddress address = buffer->address = address_of(context_, buffer->handle);
  return {.allocation = {.handle = buffer.release()}, .address = address};
}

void Device::unwrap(void* allocation) const noexcept { delete static_cast<Buffer*>(allocation); }

}  // namespace gantry::vulkan
