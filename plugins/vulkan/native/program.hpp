// Programs in GLSL and SPIR-V.
#pragma once

#include <array>
#include <string_view>

#include "device/physical_device.hpp"
#include "gantry/plugin/native.h"
#include "gantry/sdk/compiler.hpp"
#include "shader.hpp"

namespace gantry::vulkan {

inline constexpr std::array<gantry_native_language, 3> kNativeLanguages{
    {{"glsl", ".comp"}, {"glsl", ".glsl"}, {"spirv", ".spv"}}};

// Gives `output` valid SPIR-V and its manifest.
void build_native(const PhysicalDevice& device, std::string_view language,
                  const gantry_source& source, const sdk::ProgramOutput& output);

// One kernel of what `build_native` made.
Shader native_shader(std::string_view code, const gantry_kernel_info& kernel);

// The local memory of such a kernel, whose shared arrays may take their lengths from `constants`.
std::uint64_t native_local_memory(const Shader& shader, const ConstantValues& constants);

}  // namespace gantry::vulkan
