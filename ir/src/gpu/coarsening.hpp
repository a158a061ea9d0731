// The parts of coarsening, which gives each thread a row of neighbouring work-items along x.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "gantry/ir/analysis/addresses.hpp"
#include "gantry/ir/module.hpp"

namespace gantry::ir {

// A comparison of a value that steps evenly along x with one that stays, as in `i < n`. Nearly
// every row agrees on it.
struct RowGuard {
  const Instruction* comparison;
  std::size_t stepping_operand;
  std::int64_t stride;
};

// A load or store that a whole row makes together, at evenly spaced addresses.
struct RowAccess {
  const Instruction* instruction;
  Address address;
  std::int64_t stride;
};

// It points into the kernel that it was made for.
struct RowPlan {
  unsigned length = 1;
  std::vector<RowGuard> guards;
  std::vector<RowAccess> accesses;
  // Of each value: whether ids and arguments alone give it, so it can be computed ahead of time.
  std::vector<bool> is_foreseeable;
  // Of each value: whether it is the same in a row that agrees on the guards.
  std::vector<bool> is_shared;
};

// Roughly, the machine instructions in the kernel's code.
std::size_t estimate_cost(const Function& kernel);

// A work-item that costs more is limited by arithmetic, which coarsening does not help.
inline constexpr std::size_t kMaxCoarsenedCost = 160;

// Nothing if the kernel does not suit coarsening. `facts` is a set of gantry_fact.
std::optional<RowPlan> plan_rows(const Function& kernel, std::uint32_t facts);

// Where both arms of an If end by storing to one address, stores once, after it. Returns whether it
// did, which leaves work for `simplify`.
bool join_stores(Function& kernel, std::uint32_t facts);

}  // namespace gantry::ir
