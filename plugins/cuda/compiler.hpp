// IR to CUDA C to a cubin.
#pragma once

#include <cstdint>
#include <string>

#include "gantry/sdk/compiler.hpp"

namespace gantry::cuda {

class Compiler {
 public:
  sdk::CompilerDescription describe() const { return {.backend = "cuda"}; }
  std::uint32_t useful_facts(const gantry_kernel_info& kernel) const noexcept;
  // Gives a packed ir::CompiledKernel.
  std::string compile(const gantry_compile_request& request) const;
};

}  // namespace gantry::cuda
