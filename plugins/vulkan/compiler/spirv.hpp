// Reading and adjusting SPIR-V that is known to be valid.
#pragma once

#include <cstdint>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <string_view>
#include <vector>

#include "compiler/target.hpp"
#include "shader.hpp"

namespace gantry::vulkan {

struct SpirvInstruction {
  // The operand at `index`, which is a string.
  std::string_view text(std::size_t index) const {
    return reinterpret_cast<const char*>(&operands[index]);
  }

  spv::Op op;
  std::span<const std::uint32_t> operands;
};

// Views into `code`.
std::vector<SpirvInstruction> instructions_of(const Spirv& code);

// Tells the driver what GLSL cannot: to keep special and subnormal values and to round to the
// nearest, at each width that the target allows, and to leave each `fma` as it is.
Spirv with_strict_floats(const Spirv& code, const Target& target);

}  // namespace gantry::vulkan
