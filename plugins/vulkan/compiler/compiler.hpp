// IR to SPIR-V, by way of GLSL. It needs no device.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/sdk/compiler.hpp"

namespace gantry::vulkan {

class Compiler {
 public:
  sdk::CompilerDescription describe() const;
  std::uint32_t useful_facts(const gantry_kernel_info& kernel) const noexcept;
  std::string compile(const gantry_compile_request& request) const;

  std::vector<sdk::CodeTarget> resolve(const sdk::Tokens& tokens) const;
  std::uint32_t fit(std::string_view built, std::string_view device) const;
  std::string emit(const gantry_emit_request& request) const;
};

}  // namespace gantry::vulkan
