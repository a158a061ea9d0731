// Finds out whether a device's `fma` is fused, which Vulkan neither promises nor reports.
#pragma once

#include "device/kernel.hpp"

namespace gantry::vulkan {

// Runs a kernel and waits for it.
FusedFma probe_fma(const Context& context, Allocator& allocator);

}  // namespace gantry::vulkan
