// Decides whether to coarsen a kernel, and how far.
#include <algorithm>
#include <cstdlib>

#include "gantry/ir/analysis/variation.hpp"
#include "gantry/ir/walk.hpp"
#include "gantry/plugin/compiler.h"
#include "gpu/coarsening.hpp"

namespace gantry::ir {
namespace {

constexpr std::size_t kMaxRowCost = 1280;
// From one access's first byte in a row to its last. Longer rows would take too many registers.
constexpr std::int64_t kMaxRowBytes = 128;

// Whether other work-items' instructions may be mixed with this one, copy by copy.
bool can_interleave(const Function& kernel, const Instruction& instruction) {
  if (instruction.op == Op::Load || instruction.op == Op::Store) {
    const Type pointer = kernel.type_of(instruction.operands.front());
    return !instruction.is_volatile &&
           (pointer == Type::GlobalPointer || pointer == Type::ConstantPointer);
  }
  return is_pure(instruction.op) || instruction.op == Op::If || instruction.op == Op::Switch;
}

class RowPlanner {
 public:
  RowPlanner(const Function& kernel, std::uint32_t facts)
      : kernel_(kernel),
        variation_(kernel, (facts & GANTRY_FACT_SMALL_IDS) != 0),
        addresses_(kernel, facts) {
    plan_.is_foreseeable.resize(kernel.types.size());
    plan_.is_shared.resize(kernel.types.size());
  }

  std::optional<RowPlan> plan() && {
    visit(kernel_.body, /*is_together=*/true);
    if (!is_suitable_ || plan_.accesses.empty()) return std::nullopt;
    plan_.length = choose_length();
    if (plan_.length == 1) return std::nullopt;
    return std::move(plan_);
  }

 private:
  // `is_together`: a row enters the block as one.
  void visit(const Block& block, bool is_together) {
    for (const Instruction& instruction : block.instructions) {
      is_suitable_ &= can_interleave(kernel_, instruction);
      if (!is_suitable_) return;
      if (!instruction.blocks.empty()) {
        visit_branch(instruction, is_together);
      } else if (is_pure(instruction.op)) {
        visit_pure(instruction);
      } else {
        visit_access(instruction, is_together);
      }
    }
  }

  void visit_branch(const Instruction& branch, bool is_together) {
    const bool is_shared_choice = is_shared(branch.operands.front());
    for (const Block& arm : branch.blocks) visit(arm, is_together && is_shared_choice);
    for (std::size_t i = 0; i < branch.results.size(); ++i) {
      plan_.is_shared[index_of(branch.results[i])] =
          is_shared_choice && std::ranges::all_of(branch.blocks, [&](const Block& arm) {
            return is_shared(arm.yields[i]);
          });
    }
  }

  void visit_pure(const Instruction& instruction) {
    bool is_known = true;
    bool is_same = instruction.op != Op::GlobalId || instruction.index != 0;
    for (const Value operand : instruction.operands) {
      is_known &= is_foreseeable(operand);
      is_same &= is_shared(operand);
    }
    if (const auto guard = is_known ? as_guard(instruction) : std::nullopt) {
      plan_.guards.push_back(*guard);
      is_same = true;
    }
    for (const Value result : instruction.results) {
      plan_.is_foreseeable[index_of(result)] = is_known;
      plan_.is_shared[index_of(result)] = is_same;
    }
  }

  std::optional<RowGuard> as_guard(const Instruction& test) const {
    if (!is_comparison(test.op) || !is_integer(kernel_.type_of(test.operands[0]))) return {};
    for (const std::size_t side : {0, 1}) {
      const Step step = step_of(test.operands[side]);
      if (step.is_strided() && !step.modulo_32 && step_of(test.operands[1 - side]).is_uniform()) {
        return RowGuard{&test, side, step.stride};
      }
    }
    return {};
  }

  void visit_access(const Instruction& access, bool is_together) {
    const Value pointer = access.operands.front();
    const Step step = step_of(pointer);
    for (const Value result : access.results)
      plan_.is_shared[index_of(result)] = is_shared(pointer);
    if (is_together && step.is_strided() && is_foreseeable(pointer) &&
        (!step.modulo_32 || addresses_.is_in_small_memory(pointer))) {
      plan_.accesses.push_back({&access, addresses_.of(pointer), step.stride});
    } else if (access.op == Op::Store && step.stride != 0) {
      // Neighbouring threads would no longer write neighbouring bytes, and no cache hides that.
      is_suitable_ = false;
    }
  }

  // The shortest row that makes some access as wide as can be. In a longer one, neighbouring
  // threads would leave gaps between the bytes that they move at once.
  unsigned choose_length() const {
    unsigned length = kWidestAccess;
    std::int64_t longest_stride = 0;
    for (const RowAccess& access : plan_.accesses) {
      length = std::min(length, kWidestAccess / alignment_of(access.stride));
      longest_stride = std::max(longest_stride, std::abs(access.stride));
    }
    const std::size_t cost = estimate_cost(kernel_);
    if (cost > kMaxCoarsenedCost) return 1;
    while (length > 1 && (length * cost > kMaxRowCost || length * longest_stride > kMaxRowBytes)) {
      length /= 2;
    }
    return length;
  }

  Step step_of(Value value) const { return variation_.along(0, value); }
  bool is_shared(Value value) const { return plan_.is_shared[index_of(value)]; }
  bool is_foreseeable(Value value) const { return plan_.is_foreseeable[index_of(value)]; }

  const Function& kernel_;
  Variation variation_;
  Addresses addresses_;
  RowPlan plan_;
  bool is_suitable_ = true;
};

}  // namespace

std::size_t estimate_cost(const Function& kernel) {
  constexpr std::size_t kRoutineCost = 8;
  std::size_t cost = 0;
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::Builtin || op == Op::FloatDiv || is_division(op)) {
      cost += kRoutineCost;
    } else if (!instruction.operands.empty() && op != Op::Offset && op != Op::Bitcast) {
      ++cost;
    }
  });
  return cost;
}

std::optional<RowPlan> plan_rows(const Function& kernel, std::uint32_t facts) {
  return RowPlanner(kernel, facts).plan();
}

}  // namespace gantry::ir
