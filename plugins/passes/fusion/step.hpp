// A graph's step, as fusion sees it: a launch whose code has been analysed, or opaque work.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "fusion/coverage.hpp"
#include "gantry/plugin/fusion.h"

namespace gantry::fusion {

// A step of the request, and one of its arguments.
using Origin = std::pair<std::uint32_t, std::uint32_t>;
// The arguments whose present values something rests on.
using Reliance = std::set<Origin>;

struct Region {
  std::int32_t memory = -1;
  Interval bytes{0, -1};

  bool overlaps(const Region& other) const {
    return memory >= 0 && memory == other.memory && (bytes & other.bytes).count() > 0;
  }
  bool operator==(const Region&) const = default;
};

struct Argument {
  bool reads() const { return (access & GANTRY_ACCESS_READ) != 0; }
  bool writes() const { return (access & GANTRY_ACCESS_WRITE) != 0; }

  Origin origin;  // The same for all hidden parameters.
  Region region;
  std::uint32_t access = 0;
  std::string_view value;  // Empty unless it may be relied on.
  Coverage coverage;
  Reliance coverage_reliance;
};

struct Step {
  const ir::Function& kernel() const { return code->functions.front(); }
  double item_count() const;
  std::vector<std::string_view> values() const;
  Reliance reliance_of(Basis basis) const;
  bool reads(const Region& region) const;
  bool writes(const Region& region) const;
  std::vector<const Access*> accesses_to(const Region& region) const;

  std::vector<std::uint32_t> originals;  // The request's steps whose work it does, in order.
  std::vector<Argument> arguments;       // With code: one for each parameter, hidden ones too.
  bool is_fill = false;
  // One function, with no calls. Null where `obstacle` says why the step cannot be fused.
  std::shared_ptr<const ir::Module> code;
  std::string obstacle;
  // Without groups, the code asks for nothing but global ids, so any range can serve it.
  bool uses_groups = false;
  gantry_range range{};
  Footprint footprint;
  Reliance reliance;  // Of the code and the range.
};

// Sets the footprint, and each argument's access, from the code.
void analyze(Step& step);

// The integer parameters that take part in an address or a condition, but may not be relied on.
std::set<std::string> varying_indices(const Step& step);

// Inlined and simplified, with its built-ins left for the backend.
ir::Module prepared(const ir::Module& program, std::string_view kernel, const gantry_range& range);

// Limits on one kernel, given or fused. They bound the time that fusing and compiling take.
inline constexpr std::size_t kMostInstructions = 40'000;
inline constexpr std::size_t kMostParameters = 64;

// Defines `result` as the integer `value`, by an instruction that simplifying removes.
inline ir::Instruction copy_of(ir::Value value, ir::Value result) {
  return {.op = ir::Op::Or, .operands = {value, value}, .results = {result}};
}

std::size_t instruction_count(const ir::Function& function);

}  // namespace gantry::fusion
