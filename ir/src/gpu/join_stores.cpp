// `if (c) p[i] = a; else p[i] = b;` becomes `p[i] = c ? a : b`, which a row can store together.
#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "gantry/ir/builder.hpp"
#include "gantry/ir/walk.hpp"
#include "gpu/coarsening.hpp"

namespace gantry::ir {
namespace {

// Positions in an arm, last first: a store that only pure instructions follow, and then the pure
// instructions that compute its address.
using FinalStore = std::vector<std::size_t>;

std::optional<FinalStore> find_final_store(const Block& arm) {
  FinalStore positions;
  std::set<Value> needed;
  for (std::size_t position = arm.instructions.size(); position-- != 0;) {
    const Instruction& instruction = arm.instructions[position];
    if (positions.empty() && !is_pure(instruction.op)) {
      if (instruction.op != Op::Store || instruction.is_volatile) return std::nullopt;
      needed.insert(instruction.operands.front());
    } else if (std::ranges::any_of(instruction.results,
                                   [&](Value result) { return needed.contains(result); })) {
      if (!is_pure(instruction.op)) return std::nullopt;
      needed.insert(instruction.operands.begin(), instruction.operands.end());
    } else {
      continue;
    }
    positions.push_back(position);
  }
  return positions.empty() ? std::nullopt : std::optional{positions};
}

// Takes the store out of the arm, which yields its values instead. The address is now computed at
// the end of `outer`, where what could not overflow in the arm may.
Instruction extract_store(Block& arm, const FinalStore& positions, Block& outer) {
  std::vector<Instruction> taken;
  for (const std::size_t position : positions) {
    const auto instruction = arm.instructions.begin() + static_cast<std::ptrdiff_t>(position);
    instruction->no_signed_wrap = false;
    taken.push_back(std::move(*instruction));
    arm.instructions.erase(instruction);
  }
  std::move(taken.rbegin(), taken.rend() - 1, std::back_inserter(outer.instructions));
  std::ranges::copy(moved_values(taken.front()), std::back_inserter(arm.yields));
  return std::move(taken.front());
}

class StoreJoiner {
 public:
  StoreJoiner(Function& kernel, std::uint32_t facts) : kernel_(kernel), addresses_(kernel, facts) {}

  // Outer branches come first, so that only stores that `addresses_` knows are looked at.
  bool visit(Block& block) {
    bool has_joined = false;
    for (Instruction& instruction : std::exchange(block.instructions, {})) {
      std::optional<Instruction> store;
      if (instruction.op == Op::If) store = join(instruction, block);
      for (Block& nested : instruction.blocks) has_joined |= visit(nested);
      block.instructions.push_back(std::move(instruction));
      if (store) block.instructions.push_back(std::move(*store));
      has_joined |= store.has_value();
    }
    return has_joined;
  }

 private:
  bool are_alike(const Instruction& a, const Instruction& b) const {
    const auto type_of = [&](Value value) { return kernel_.type_of(value); };
    return addresses_.of(a.operands.front()) == addresses_.of(b.operands.front()) &&
           std::ranges::equal(a.operands, b.operands, {}, type_of, type_of);
  }

  // Gives the store that must follow the branch.
  std::optional<Instruction> join(Instruction& branch, Block& outer) {
    Block& then_arm = branch.blocks[0];
    Block& else_arm = branch.blocks[1];
    const auto in_then = find_final_store(then_arm);
    const auto in_else = find_final_store(else_arm);
    if (!in_then || !in_else ||
        !are_alike(then_arm.instructions[in_then->front()],
                   else_arm.instructions[in_else->front()])) {
      return std::nullopt;
    }
    Instruction store = extract_store(then_arm, *in_then, outer);
    const Instruction other = extract_store(else_arm, *in_else, outer);
    store.immediate = std::min(store.immediate, other.immediate);
    Builder builder(kernel_, outer);
    builder.set_location(store.location);
    store.operands[0] = builder.select(branch.operands[0], store.operands[0], other.operands[0]);
    for (Value& value : std::span(store.operands).subspan(1)) {
      value = branch.results.emplace_back(kernel_.new_value(kernel_.type_of(value)));
    }
    return store;
  }

  Function& kernel_;
  Addresses addresses_;
};

}  // namespace

bool join_stores(Function& kernel, std::uint32_t facts) {
  return StoreJoiner(kernel, facts).visit(kernel.body);
}

}  // namespace gantry::ir
