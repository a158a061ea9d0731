// What the driver says about its GPUs with no context on any of them.
#pragma once

#include <optional>
#include <string>

#include "driver.hpp"
#include "gantry/sdk/backend.hpp"
#include "nvrtc.hpp"

namespace gantry::cuda {

// Lists all, or `only` that one.
void list_devices(const Driver& driver, bool zero_copy, const sdk::DeviceList& devices,
                  std::optional<CUdevice> only = std::nullopt);

// If no NVRTC suits both the GPU and the driver, says why in `no_compiler_reason`.
Target target_of(const Driver& driver, CUdevice device, std::string* no_compiler_reason = nullptr);

}  // namespace gantry::cuda
