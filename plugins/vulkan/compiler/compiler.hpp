// IR to SPIR-V, by way of GLSL. It needs no device.
#pragma once

#include <cstdint>
#include <string>

#include "gantry/sdk/compiler.hpp"

namespace gantry::vulkan {

class Compiler {
 public:
  sdk::CompilerDescription describe() const { return {.backend = "vulkan"}; }
  std::uint32_t useful_facts(const gantry_kernel_info& kernel) const noexcept;
  std::string compile(const gantry_compile_request& request) const;
};

}  // namespace gantry::vulkan
