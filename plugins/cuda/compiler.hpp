// IR to CUDA C to a cubin.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/sdk/compiler.hpp"

namespace gantry::cuda {

inline constexpr std::uint64_t kKernelFeatures = GANTRY_FEATURE_FP64 | GANTRY_FEATURE_FP16 |
                                                 GANTRY_FEATURE_ATOMICS |
                                                 GANTRY_FEATURE_INT64_ATOMICS;

class Compiler {
 public:
  sdk::CompilerDescription describe() const;
  std::uint32_t useful_facts(const gantry_kernel_info& kernel) const noexcept;
  // Gives a packed ir::CompiledKernel.
  std::string compile(const gantry_compile_request& request) const;

  std::vector<sdk::CodeTarget> resolve(const sdk::Tokens& tokens) const;
  std::uint32_t fit(std::string_view built, std::string_view device) const;
  std::string emit(const gantry_emit_request& request) const;
};

}  // namespace gantry::cuda
