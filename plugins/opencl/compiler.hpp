// IR to OpenCL C, which the driver builds when the kernel is loaded.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gantry/sdk/compiler.hpp"

namespace gantry::opencl {

class Compiler {
 public:
  sdk::CompilerDescription describe() const;
  std::uint32_t useful_facts(const gantry_kernel_info& kernel) const noexcept;
  // Gives a packed Code.
  std::string compile(const gantry_compile_request& request) const;

  std::vector<sdk::CodeTarget> resolve(const sdk::Tokens& tokens) const;
  std::string emit(const gantry_emit_request& request) const;
};

}  // namespace gantry::opencl
