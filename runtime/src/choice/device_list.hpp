// Asks a backend what devices it has.
#pragma once

#include <vector>

#include "failure.hpp"
#include "gantry/device_info.hpp"
#include "registry/factories.hpp"

namespace gantry::core {

// Collects the devices that a plugin describes.
class DescribedDevices {
 public:
  gantry_device_sink sink();
  std::vector<DeviceInfo> take();

 private:
  std::vector<DeviceInfo> devices_;
  DeferredFailure failure_;
};

// Touches the backend's driver but opens no device. Reports every device, whatever the device
// option says, each with a name. Throws the backend's failure.
std::vector<DeviceInfo> list_devices(const Backend& backend, const OptionValues& options);

}  // namespace gantry::core
