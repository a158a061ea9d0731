// A backend's device option: an index, `auto`, "uuid:..." or `local_rank`.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "choice/device_list.hpp"

namespace gantry::core {

// `options` with the device option, if the backend has one, set to `id`; none means `auto`.
OptionValues with_device(const Backend& backend, const OptionValues& options,
                         std::optional<std::uint32_t> id);

// Those of `devices`, which is not empty, that the option allows, best first. Throws
// GANTRY_ERROR_CONFIG if it names one that is not there.
std::vector<DeviceInfo> selected_devices(const Backend& backend, const OptionValues& options,
                                         std::vector<DeviceInfo> devices);

}  // namespace gantry::core
