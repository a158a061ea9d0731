#include "device/api.hpp"

#include <fmt/core.h>

#include <string>

#include "gantry/error.hpp"
#include "gantry/support/shared_library.hpp"

namespace gantry::vulkan {
namespace {

PFN_vkGetInstanceProcAddr open_loader() {
  PFN_vkGetInstanceProcAddr find = nullptr;
  support::SharedLibrary("libvulkan.so.1", "the Vulkan loader")
      .resolve(find, "vkGetInstanceProcAddr");
  return find;
}

template <typename Function>
void resolve(Function& function, PFN_vkVoidFunction found, const char* name) {
  if (found == nullptr) {
    throw Error(GANTRY_ERROR_UNAVAILABLE,
                fmt::format("Vulkan has no {}: the instance and the device must be of version 1.2 "
                            "or later",
                            name));
  }
  function = reinterpret_cast<Function>(found);
}

std::string reason_for(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "the device is out of memory";
    case VK_ERROR_TOO_MANY_OBJECTS: return "the driver's limit on such objects is reached";
    case VK_ERROR_MEMORY_MAP_FAILED: return "the host has no room to map the memory";
    case VK_ERROR_INITIALIZATION_FAILED: return "the driver failed to initialise it";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no driver is installed";
    case VK_ERROR_LAYER_NOT_PRESENT: return "a layer that the environment asks for is missing";
    case VK_ERROR_DEVICE_LOST:
      return "the device was lost, as happens when a kernel uses a bad address or runs too long; "
             "remove it from the runtime and open it again";
    default: return fmt::format("VkResult {}", static_cast<int>(result));
  }
}

gantry_status status_for(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_MEMORY_MAP_FAILED:
    case VK_ERROR_TOO_MANY_OBJECTS: return GANTRY_ERROR_OUT_OF_MEMORY;
    default: return GANTRY_ERROR_DEVICE;
  }
}

}  // namespace

void fail(VkResult result, const char* action) {
  throw Error(status_for(result),
              fmt::format("Vulkan could not {}: {}", action, reason_for(result)));
}

bool lacks_memory(VkResult result) { return status_for(result) == GANTRY_ERROR_OUT_OF_MEMORY; }

#define GANTRY_RESOLVE(name) resolve(name, find(owner, #name), #name);

Instance::Instance(VkInstance instance) : handle(instance) {
  const auto find = open_loader();
  VkInstance owner = instance;
  GANTRY_VULKAN_INSTANCE_FUNCTIONS(GANTRY_RESOLVE)
}

DeviceFunctions::DeviceFunctions(const Instance& instance, VkDevice device) {
  const auto find = instance.vkGetDeviceProcAddr;
  VkDevice owner = device;
  GANTRY_VULKAN_DEVICE_FUNCTIONS(GANTRY_RESOLVE)
}

#undef GANTRY_RESOLVE

Instance Instance::create() {
  PFN_vkCreateInstance create_instance = nullptr;
  resolve(create_instance, open_loader()(nullptr, "vkCreateInstance"), "vkCreateInstance");
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .pEngineName = "Gantry",
                                      .apiVersion = kApiVersion};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  if (const VkResult result = create_instance(&info, nullptr, &instance); result != VK_SUCCESS) {
    throw Error(GANTRY_ERROR_UNAVAILABLE, "Vulkan could not start: " + reason_for(result));
  }
  return Instance(instance);
}

}  // namespace gantry::vulkan
