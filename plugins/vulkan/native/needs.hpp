// What a SPIR-V module needs of a device. A driver does not check, and may do anything without it.
#pragma once

#include <string_view>

#include "device/physical_device.hpp"
#include "shader.hpp"

namespace gantry::vulkan {

// `code` is valid, and `file` is its name. Throws GANTRY_ERROR_UNSUPPORTED with the first need that
// is not met.
void check_needs(const PhysicalDevice& device, const Spirv& code, std::string_view file);

}  // namespace gantry::vulkan
