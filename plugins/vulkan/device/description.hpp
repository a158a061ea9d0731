// A device, in the runtime's terms.
#pragma once

#include "device/physical_device.hpp"
#include "gantry/sdk/device.hpp"

namespace gantry::vulkan {

void describe(const PhysicalDevice& device, sdk::DeviceList list);

}  // namespace gantry::vulkan
