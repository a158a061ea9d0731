#include "gantry/ir/passes/dead_code.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>

#include "gantry/ir/walk.hpp"
#include "private_uses.hpp"

namespace gantry::ir {
namespace {

class DeadCode {
 public:
  explicit DeadCode(Function& function)
      : function_(function),
        private_uses_(function),
        origins_(function.types.size()),
        is_needed_(function.types.size()) {}

  void eliminate() {
    nodes_.push_back({.is_live = true});
    enumerate(function_.body, 0);
    need(function_.body.yields);
    while (!pending_.empty()) {
      const Value value = pending_.back();
      pending_.pop_back();
      trace(value);
    }
    sweep(function_.body, {});
  }

 private:
  // An instruction, numbered in program order. Node 0 is the function.
  struct Node {
    const Instruction* instruction = nullptr;
    std::size_t parent = 0;
    bool is_live = false;
    std::vector<const Instruction*> exits;
  };

  struct Origin {
    std::size_t node = 0;
    std::size_t position = 0;
    bool is_parameter = false;
  };

  bool has_effect(const Instruction& instruction) const {
    if (instruction.is_volatile) return true;
    if (instruction.op != Op::Store)
      return instruction.op >= Op::Atomic && instruction.op <= Op::Call;
    const auto variable = private_uses_.variable_of(instruction.operands[0]);
    return !variable || private_uses_.may_be_read(*variable);
  }

  void record(std::span<const Value> values, std::size_t node, bool is_parameter) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      origins_[index_of(values[i])] = {node, i, is_parameter};
    }
  }

  void enumerate(const Block& block, std::size_t owner) {
    record(block.parameters, owner, true);
    for (const Instruction& instruction : block.instructions) {
      const std::size_t node = nodes_.size();
      nodes_.push_back({&instruction, owner});
      if (instruction.op == Op::Loop) nodes_.back().exits = exits_of(instruction);
      record(instruction.results, node, false);
      for (const Block& nested : instruction.blocks) enumerate(nested, node);
      if (has_effect(instruction)) keep(node);
    }
  }

  void need(Value value) {
    if (!is_needed_[index_of(value)]) pending_.push_back(value);
    is_needed_[index_of(value)] = true;
  }

  void need(std::span<const Value> values) {
    for (const Value value : values) need(value);
  }

  // Keeps an instruction, the constructs round it, and what decides whether it runs.
  void keep(std::size_t index) {
    for (Node* node = &nodes_[index]; !node->is_live; node = &nodes_[node->parent]) {
      node->is_live = true;
      if (node->instruction->op != Op::Loop) need(node->instruction->operands);
      for (const Instruction* exit : node->exits) need(exit->operands[0]);
    }
  }

  void trace(Value value) {
    const auto [node, position, is_parameter] = origins_[index_of(value)];
    if (node == 0) return;
    keep(node);
    const Instruction& instruction = *nodes_[node].instruction;
    if (instruction.op == Op::Loop && !is_parameter) {
      for (const Instruction* exit : nodes_[node].exits) need(exit->operands[1 + position]);
      return;
    }
    if (is_parameter) need(instruction.operands[position]);
    for (const Block& block : instruction.blocks) need(block.yields[position]);
  }

  // Keeps those of `values`, from `first` on, whose counterpart in `keys` is needed.
  void trim(std::vector<Value>& values, std::span<const Value> keys, std::size_t first = 0) const {
    std::size_t kept = first;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (is_needed_[index_of(keys[i])]) values[kept++] = values[first + i];
    }
    values.resize(kept);
  }

  void sweep_construct(Instruction& construct) {
    for (Block& block : construct.blocks) {
      sweep(block, construct.results);
      if (construct.op == Op::Loop) {
        trim(construct.operands, block.parameters);
        trim(block.yields, block.parameters);
        trim(block.parameters, block.parameters);
      } else {
        trim(block.yields, construct.results);
      }
    }
    trim(construct.results, construct.results);
  }

  void sweep(Block& block, std::span<const Value> owner_results) {
    auto kept = block.instructions.begin();
    for (Instruction& instruction : block.instructions) {
      const bool is_live = nodes_[++swept_].is_live || instruction.op == Op::BreakIf;
      if (instruction.op == Op::BreakIf) trim(instruction.operands, owner_results, 1);
      if (!instruction.blocks.empty()) sweep_construct(instruction);
      if (!is_live) continue;
      if (&*kept != &instruction) *kept = std::move(instruction);
      ++kept;
    }
    block.instructions.erase(kept, block.instructions.end());
  }

  Function& function_;
  PrivateUses private_uses_;
  std::vector<Node> nodes_;
  std::vector<Origin> origins_;  // Of each value.
  std::vector<bool> is_needed_;
  std::vector<Value> pending_;
  std::size_t swept_ = 0;
};

// Drops the entries of `table` that no instruction `op` names, and renumbers the rest.
template <typename Entry>
void drop_unused(std::vector<Entry>& table, Op op, std::span<Function> functions) {
  if (table.empty()) return;
  std::vector<std::vector<Instruction*>> uses(table.size());
  for (Function& function : functions) {
    for_each_instruction(function.body, [&](Instruction& instruction) {
      if (instruction.op == op) uses[instruction.index].push_back(&instruction);
    });
  }
  std::vector<Entry> kept;
  for (std::size_t i = 0; i < table.size(); ++i) {
    for (Instruction* use : uses[i]) use->index = static_cast<std::uint32_t>(kept.size());
    if (!uses[i].empty()) kept.push_back(std::move(table[i]));
  }
  table = std::move(kept);
}

}  // namespace

void eliminate_dead_code(Function& function) {
  DeadCode(function).eliminate();
  drop_unused(function.variables, Op::VariableAddress, std::span{&function, 1});
}

void drop_unused_constants(Module& module) {
  drop_unused(module.constants, Op::ConstantAddress, module.functions);
}

}  // namespace gantry::ir
