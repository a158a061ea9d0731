// Asks a backend what devices it has.
#pragma once

#include <vector>

#include "gantry/device_info.hpp"
#include "registry/factories.hpp"

namespace gantry::core {

gantry_device_sink sink_into(std::vector<DeviceInfo>& devices);

// Touches the backend's driver but opens no device. Reports every device, whatever the device
// option says, each with a name. Throws the backend's failure.
std::vector<DeviceInfo> list_devices(const Backend& backend, const OptionValues& options);

}  // namespace gantry::core
