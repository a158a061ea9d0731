// The processors that code can be generated for.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gantry::cpu {

enum class Architecture : std::uint8_t { X86, Arm };

// The vectors that code is laid out for. NEON counts as Baseline.
enum class Isa : std::uint8_t { Baseline, Avx2, Avx512 };

// Additions to x86-64. A set of them is a bit mask.
enum Extension : std::uint8_t {
  kSse41 = 1 << 0,
  kAvx = 1 << 1,
  kF16c = 1 << 2,
  kFma = 1 << 3,
  kAvx2 = 1 << 4,
  kAvx512 = 1 << 5,  // F, CD, BW, DQ and VL.
  kVbmi = 1 << 6,
};

struct Target {
  Architecture architecture = Architecture::X86;
  Isa isa = Isa::Baseline;  // Follows from `extensions`; see `add` and `limit_to`.
  unsigned extensions = 0;
  std::string tune = {};    // The processor to schedule for, as a token spells it.
  bool use_simd = true;     // Otherwise one work-item runs at a time.
  bool is_debug = false;    // Line tables, and no optimisation by LLVM.
  bool is_profile = false;  // Line tables and frame pointers.

  unsigned vector_bytes() const { return 16U << static_cast<unsigned>(isa); }
  bool has(Extension extension) const { return (extensions & extension) != 0; }
  bool has_fma() const { return architecture == Architecture::Arm || has(kFma); }
  bool has_masked_access(unsigned element_bytes) const {
    return isa == Isa::Avx512 || (isa == Isa::Avx2 && element_bytes >= 4);
  }
  bool has_line_tables() const { return is_debug || is_profile; }

  // With all that these imply.
  void add(unsigned more_extensions);
  // Drops what lies beyond x86-64, x86-64-v3 or x86-64-v4 with VBMI.
  void limit_to(Isa level);
};

// Those that follow the architecture, for gantry_ahead_of_time_table.
std::vector<const char*> target_tokens();
// The extensions that a processor has, given a test for LLVM's names of features.
unsigned extensions_where(const std::function<bool(std::string_view feature)>& is_present);
// As in "+avx,+fma".
std::string llvm_features(const Target& target);
std::string llvm_processor(const Target& target);

// In Halide's spelling, as in "x86-64-linux-tune_znver3-sse41-avx-avx2".
std::string to_string(const Target& target);
Target parse_target(std::string_view text);

}  // namespace gantry::cpu
