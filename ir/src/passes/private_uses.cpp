#include "private_uses.hpp"

#include "gantry/ir/walk.hpp"

namespace gantry::ir {

PrivateUses::PrivateUses(const Function& function)
    : variables_(function.types.size()),
      escapes_(function.variables.size()),
      is_loaded_(function.variables.size()) {
  if (function.variables.empty()) return;
  std::vector<const Block*> blocks{&function.body};
  for_each_instruction(function.body, [&](const Instruction& instruction) {
    const Op op = instruction.op;
    if (op == Op::VariableAddress &&
        function.type_of(instruction.result()) == Type::PrivatePointer) {
      variables_[index_of(instruction.result())] = instruction.index;
    } else if (op == Op::Offset) {
      variables_[index_of(instruction.result())] = variable_of(instruction.operands[0]);
    } else if ((op == Op::Load || op == Op::Store) && !instruction.is_volatile) {
      const auto variable = variable_of(instruction.operands[0]);
      if (variable && op == Op::Load) is_loaded_[*variable] = true;
      let_escape(std::span{instruction.operands}.subspan(1));
    } else {
      let_escape(instruction.operands);
    }
    for (const Block& block : instruction.blocks) blocks.push_back(&block);
  });
  for (const Block* block : blocks) let_escape(block->yields);
}

void PrivateUses::let_escape(std::span<const Value> values) {
  for (const Value value : values) {
    if (const auto variable = variable_of(value)) escapes_[*variable] = true;
  }
}

}  // namespace gantry::ir
