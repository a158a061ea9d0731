// Ways to look through nested blocks.
#pragma once

#include <algorithm>
#include <optional>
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
