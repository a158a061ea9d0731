#include "choice/device_list.hpp"

#include "choice/device_option.hpp"
#include "device/process.hpp"
#include "registry/call.hpp"
#include "registry/sized.hpp"

namespace gantry::core {

gantry_device_sink DescribedDevices::sink() {
  return {this, [](void* context, const gantry_device_info* written) noexcept {
            auto& self = *static_cast<DescribedDevices*>(context);
            gantry_device_info info = read_sized(written);
            if (!info.name) info.name = "unnamed device";
            self.failure_.catch_from([&] { self.devices_.emplace_back(info); });
          }};
}

std::vector<DeviceInfo> DescribedDevices::take() {
  failure_.rethrow();
  return std::move(devices_);
}

std::vector<DeviceInfo> list_devices(const Backend& backend, const OptionValues& options) {
  process::check_not_inherited(backend);
  DescribedDevices devices;
  const gantry_device_sink sink = devices.sink();
  const OptionValues any_device = with_device(backend, options, std::nullopt);
  call_plugin(backend.factory.list, backend.factory.self, any_device.abi(), &sink);
  process::note_started(backend);
  return devices.take();
}

}  // namespace gantry::core
