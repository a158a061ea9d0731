// The Vulkan backend: any device with Vulkan 1.2 and buffer device addresses.
#include <fmt/core.h>
#include <unistd.h>

#include <memory>
#include <mutex>
#include <optional>

#include "compiler/compiler.hpp"
#include "device/description.hpp"
#include "device/device.hpp"
#include "gantry/sdk.hpp"

namespace gantry::vulkan {
namespace {

class Backend {
 public:
  sdk::BackendDescription describe() const {
    return {.name = "vulkan",
            .help = "GPUs of any vendor, through Vulkan 1.2",
            .priority = 200,
            .options = {sdk::Option::device("device_id", "Which device to use").alias("device")}};
  }

  void list(sdk::Options /*options*/, sdk::DeviceList devices) {
    const Instance opened = instance();
    const std::vector<VkPhysicalDevice> found = physical_devices(opened);
    if (found.empty()) throw Error(GANTRY_ERROR_UNAVAILABLE, "no Vulkan driver found a device");
    for (VkPhysicalDevice device : found) vulkan::describe({opened, device}, devices);
  }

  std::unique_ptr<Device> open(sdk::Options /*options*/, std::uint32_t id) {
    const Instance opened = instance();
    const std::vector<VkPhysicalDevice> found = physical_devices(opened);
    if (id >= found.size()) {
      throw Error(GANTRY_ERROR_UNAVAILABLE, fmt::format("Vulkan device {} has gone", id));
    }
    return std::make_unique<Device>(PhysicalDevice(opened, found[id]));
  }

  std::unique_ptr<Device> adopt(sdk::Options /*options*/, sdk::NativeHandles handles,
                                sdk::DeviceList described) const {
    return Device::adopt(handles, described);
  }

 private:
  // One for the process, never destroyed: that would unload the drivers, which is slow and which
  // some do not survive. A forked child has none of their threads, so it makes its own.
  Instance instance() {
    const std::scoped_lock lock(mutex_);
    if (!instance_ || process_ != getpid()) instance_ = Instance::create();
    process_ = getpid();
    return *instance_;
  }

  std::mutex mutex_;
  std::optional<Instance> instance_;
  pid_t process_ = 0;
};

}  // namespace
}  // namespace gantry::vulkan

GANTRY_PLUGIN("vulkan", GANTRY_PLUGIN_VERSION, registrar) {
  registrar.add_backend<gantry::vulkan::Backend>();
  registrar.add_compiler<gantry::vulkan::Compiler>();
}
