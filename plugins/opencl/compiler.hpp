// IR to OpenCL C, which the driver builds when the kernel is loaded.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/sdk/compiler.hpp"

namespace gantry::opencl {

// A target is "opencl", followed by those of these that the device has, with commas between.
inline constexpr std::string_view kDebug = "debug";
inline constexpr std::string_view kFusedFloats = "fma";
inline constexpr std::string_view kRoundedDivision = "rounded-division";
// The device is the processor, whose drivers need some care.
inline constexpr std::string_view kOnProcessor = "processor";

// The first line of the source is a comment that starts so, and holds the build options.
inline constexpr std::string_view kOptionsComment = "// Build with: ";

class Compiler {
 public:
  sdk::CompilerDescription describe() const;
  std::uint32_t useful_facts(const gantry_kernel_info& kernel) const noexcept;
  // Gives a packed ir::CompiledKernel.
  std::string compile(const gantry_compile_request& request) const;

  std::vector<sdk::CodeTarget> resolve(const sdk::Tokens& tokens) const;
  std::string emit(const gantry_emit_request& request) const;
};

}  // namespace gantry::opencl
