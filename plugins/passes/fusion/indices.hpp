// What a kernel's integers, addresses and conditions come to in one launch.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "fusion/sum.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::fusion {

// What follows from a condition's being true, or false.
struct Outcome {
  Guards guards;
  bool is_exact = false;  // The guards imply the condition in turn.
  Basis basis = 0;
};

struct Verdict {
  bool holds = false;
  Basis basis = 0;
};

// The parameter of a loop that runs from `first`, by `step`, for as long as it is below `end`.
struct Counter {
  ir::Value value{};
  Sum first;
  Sum end;
  Sum step;
  Wide most_trips = 0;
};

class Indices {
 public:
  // `values` has the bytes of each argument that may be relied on, and is empty for the others. The
  // kernel has no calls, and if it uses groups the range has a local size.
  Indices(const ir::Function& kernel, const gantry_range& range,
          std::span<const std::string_view> values);

  // Its byte offset from the parameter that it comes from.
  const std::optional<Sum>& offset_of(ir::Value pointer) const { return known(pointer).sum; }
  // For an integer that puts a quotient and a remainder together again: a sum without them.
  const Sum* shortcut_to(ir::Value value) const;
  // For an integer that follows from the global ids alone: how.
  const Sum* by_global_ids(ir::Value value) const;
  std::optional<Verdict> verdict_on(ir::Value condition) const;
  Outcome outcome_of(ir::Value condition, bool holds, unsigned depth = 0) const;
  // For a comparison that names an id and comes out the same for all work-items.
  std::optional<Verdict> verdict_on_ids(const ir::Instruction& comparison) const;
  const Counter* counter_of(const ir::Instruction& loop) const;

 private:
  struct Known {
    std::optional<Sum> sum;  // Equal to the value modulo 2 to the power of its width.
    bool is_exact = false;   // Equal to the value read as signed.
    bool has_joined = false;
  };
  // A quotient or a remainder.
  struct Digit {
    Sum whole;
    Wide radix = 1;
    bool is_quotient = false;
  };

  const Known& known(ir::Value value) const { return known_[ir::index_of(value)]; }
  Sum unknown(ir::Value value) const;
  Sum wrapping(ir::Value value) const;
  Sum as_signed(ir::Value value) const;
  std::optional<Sum> as_unsigned(ir::Value value) const;
  std::optional<Sum> read(ir::Value value, bool is_signed) const;
  // Left less right, if the two can be read as the comparison reads them.
  std::optional<Sum> difference_in(const ir::Instruction& comparison) const;

  void visit(const ir::Block& block);
  void visit(const ir::Instruction& instruction);
  void visit_loop(const ir::Instruction& loop);
  std::optional<Counter> find_counter(const ir::Instruction& loop,
                                      const ir::Instruction& exit) const;
  void learn(const ir::Instruction& instruction);
  std::optional<Verdict> decide(const ir::Instruction& instruction) const;
  std::optional<Sum> derive(const ir::Instruction& instruction);
  std::optional<Sum> derive_query(const ir::Instruction& query);
  std::optional<Sum> derive_argument(const ir::Instruction& argument) const;
  std::optional<Sum> derive_product(const ir::Instruction& product) const;
  std::optional<Sum> derive_extremum(const ir::Instruction& extremum);
  std::optional<Sum> derive_bits(const ir::Instruction& instruction);
  std::optional<Sum> derive_choice(const ir::Instruction& choice) const;
  std::optional<Sum> derive_rounded(ir::Value result, const Sum& whole, const Sum& mask) const;
  std::optional<Sum> derive_digit(ir::Value result, const std::optional<Sum>& whole,
                                  const Sum& radix, bool is_quotient);
  Sum with_digits_joined(Sum sum) const;

  const ir::Function& kernel_;
  const ir::Definitions definitions_;
  gantry_range range_;
  std::span<const std::string_view> values_;
  std::vector<Known> known_;  // A Bool's sum is 0 or 1.
  std::map<Symbol, Digit> digits_;
  std::map<Symbol, std::vector<Sum>> ceilings_;  // The operands of each minimum.
  std::map<const ir::Instruction*, Counter> counters_;
};

}  // namespace gantry::fusion
