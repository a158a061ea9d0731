// Ways to look through nested blocks.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// Calls `visit` on every instruction under `block`, each before those that it owns.
template <typename BlockType, typename Visit>
void for_each_instruction(BlockType& block, Visit&& visit) {
  for (auto& instruction : block.instructions) {
    visit(instruction);
    for (auto& nested : instruction.blocks) for_each_instruction(nested, visit);
  }
}

// Calls `visit` on every value that `instruction` reads, in its blocks too.
template <typename InstructionType, typename Visit>
void for_each_use(InstructionType& instruction, Visit&& visit) {
  for (auto& operand : instruction.operands) visit(operand);
  for (auto& block : instruction.blocks) {
    for (auto& nested : block.instructions) for_each_use(nested, visit);
    for (auto& yielded : block.yields) visit(yielded);
  }
}

// Whether `instruction` is an `op` or owns one, at any depth.
inline bool contains(const Instruction& instruction, Op op) {
  return instruction.op == op || std::ranges::any_of(instruction.blocks, [op](const Block& block) {
           return std::ranges::any_of(block.instructions, [op](const Instruction& nested) {
             return contains(nested, op);
           });
         });
}

// The BreakIfs of a loop, in order.
inline std::vector<const Instruction*> exits_of(const Instruction& loop) {
  std::vector<const Instruction*> exits;
  for (const Instruction& instruction : loop.blocks.front().instructions) {
    if (instruction.op == Op::BreakIf) exits.push_back(&instruction);
  }
  return exits;
}

// The block that an If or a Switch runs when its operand has these bits.
inline std::size_t arm_taken(const Instruction& branch, std::uint64_t selector) {
  if (branch.op == Op::If) return selector != 0 ? 0 : 1;
  std::size_t arm = 0;
  while (arm < branch.cases.size() && std::ranges::count(branch.cases[arm], selector) == 0) ++arm;
  return arm;
}

// The scalars that a Store writes, or that a Load or an Atomic reads.
inline std::span<const Value> moved_values(const Instruction& access) {
  return access.op == Op::Store ? std::span{access.operands}.subspan(1) : access.results;
}

// Finds the instruction that defines a value. Valid until the function changes.
class Definitions {
 public:
  explicit Definitions(const Function& function) : instructions_(function.types.size()) {
    for_each_instruction(function.body, [this](const Instruction& instruction) {
      for (const Value result : instruction.results) instructions_[index_of(result)] = &instruction;
    });
  }

  // Null for a block's parameter.
  const Instruction* operator[](Value value) const { return instructions_[index_of(value)]; }

  // The bits of a value that Op::Constant defines.
  std::optional<std::uint64_t> constant(Value value) const {
    const Instruction* definition = (*this)[value];
    if (definition == nullptr || definition->op != Op::Constant) return std::nullopt;
    return definition->immediate;
  }

 private:
  std::vector<const Instruction*> instructions_;
};

}  // namespace gantry::ir
