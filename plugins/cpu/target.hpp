// The processors that code can be generated for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gantry::cpu {

// The levels x86-64, x86-64-v3 and x86-64-v4. Each includes those before it.
enum class Isa : std::uint8_t { Baseline, Avx2, Avx512 };

struct Target {
  Isa isa = Isa::Baseline;
  std::string tune = "generic";  // The processor to schedule for, by LLVM's name.
  bool use_simd = true;          // Otherwise one work-item runs at a time.

  unsigned vector_bytes() const { return 16U << static_cast<unsigned>(isa); }
  bool has_fma() const { return isa >= Isa::Avx2; }
  bool has_masked_access(unsigned element_bytes) const {
    return isa == Isa::Avx512 || (isa == Isa::Avx2 && element_bytes >= 4);
  }
};

// As in "x86-64-linux-avx2-tune_znver3" or "x86-64-linux-no_simd-tune_generic".
std::string to_string(const Target& target);
Target parse_target(std::string_view text);

}  // namespace gantry::cpu
