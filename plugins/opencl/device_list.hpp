// What the drivers say about their devices, with no context on any of them.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "api.hpp"
#include "gantry/sdk/device.hpp"
#include "target.hpp"

namespace gantry::opencl {

// The devices of one platform, or of all in turn. A device's id is its position here.
std::vector<cl_device_id> find_devices(const Api& api, std::optional<std::uint32_t> platform);

// A device that cannot be used is listed too, with the reason.
void describe_device(const Api& api, cl_device_id device, std::uint32_t id, bool prefer_gpu,
                     const sdk::DeviceList& devices);

Target target_of(const Api& api, cl_device_id device, bool is_debug);
gantry_platform platform_of(const Api& api, cl_device_id device);

}  // namespace gantry::opencl
