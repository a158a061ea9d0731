// Checks image and sampler arguments, and puts them as kernels take them.
#pragma once

#include <cstdint>

#include "gantry/c/image.h"
#include "gantry/c/manifest.h"

namespace gantry::core {

// These refuse the launch if argument `index` is malformed. The image has a buffer.
gantry_image_layout checked_layout(const gantry_kernel_info& kernel, std::uint32_t index,
                                   const gantry_image& image);
std::uint32_t checked_flags(const gantry_kernel_info& kernel, std::uint32_t index,
                            const gantry_sampler& sampler);

}  // namespace gantry::core
