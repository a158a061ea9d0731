// The CPU backend's compiler, for this processor and for others.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/sdk/compiler.hpp"

namespace gantry::cpu {

inline constexpr const char* kBackendName = "cpu";
inline constexpr std::uint64_t kKernelFeatures = GANTRY_FEATURE_FP64 | GANTRY_FEATURE_FP16 |
                                                 GANTRY_FEATURE_ATOMICS |
                                                 GANTRY_FEATURE_INT64_ATOMICS;

struct Compiler {
  static sdk::CompilerDescription describe();
  static std::uint32_t useful_facts(const gantry_kernel_info& kernel) noexcept;
  static std::string compile(const gantry_compile_request& request);

  static std::string host();
  static std::vector<sdk::CodeTarget> resolve(const sdk::Tokens& tokens);
  static std::uint32_t fit(std::string_view built, std::string_view device);
  static std::string emit(const gantry_emit_request& request);
};

}  // namespace gantry::cpu
