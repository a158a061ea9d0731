// What the driver says about its GPUs with no context on any of them.
#pragma once

#include <optional>

#include "driver.hpp"
#include "gantry/sdk/backend.hpp"
#include "nvrtc.hpp"

namespace gantry::cuda {

// Lists all, or `only` that one.
void list_devices(const Driver& driver, bool zero_copy, const sdk::DeviceList& devices,
                  std::optional<CUdevice> only = std::nullopt);

// Throws GANTRY_ERROR_UNAVAILABLE if no NVRTC suits both the GPU and the driver.
Target target_of(const Driver& driver, CUdevice device);

}  // namespace gantry::cuda
