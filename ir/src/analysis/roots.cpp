#include "gantry/ir/analysis/roots.hpp"

#include <algorithm>
#include <span>

#include "gantry/ir/walk.hpp"

namespace gantry::ir {
namespace {

// For each pointer, the pointers that can be made from it.
using PointerFlow = std::vector<std::vector<Value>>;

PointerFlow trace_pointers(const Function& kernel) {
  PointerFlow flow(kernel.types.size());
  const auto connect = [&](std::span<const Value> sources, std::span<const Value> targets) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      if (is_pointer(kernel.type_of(targets[i]))) flow[index_of(sources[i])].push_back(targets[i]);
    }
  };
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    const std::span operands{instruction.operands};
    if (instruction.op == Op::Offset) {
      connect(operands, instruction.results);
    } else if (instruction.op == Op::Select) {
      connect(operands.subspan(1), instruction.results);
      connect(operands.subspan(2), instruction.results);
    } else if (instruction.op == Op::Loop) {
      const Block& body = instruction.blocks.front();
      connect(operands, body.parameters);
      connect(body.yields, body.parameters);
      for (const Instruction* exit : exits_of(instruction)) {
        connect(std::span{exit->operands}.subspan(1), instruction.results);
      }
    } else {
      for (const Block& arm : instruction.blocks) connect(arm.yields, instruction.results);
    }
  });
  return flow;
}

std::optional<Root> root_named_by(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Argument: return Root{Root::Kind::Parameter, instruction.index};
    case Op::VariableAddress: return Root{Root::Kind::Variable, instruction.index};
    case Op::ConstantAddress: return Root{Root::Kind::Constant, instruction.index};
    default: return std::nullopt;
  }
}

// The operands that leave the analysis' sight: stored, turned into integers or passed on.
std::span<const Value> leaked_by(const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Store: return std::span{instruction.operands}.subspan(1);
    case Op::Bitcast:
    case Op::Call: return instruction.operands;
    default: return {};
  }
}

}  // namespace

Roots::Roots(const Function& kernel) : roots_(kernel.types.size()) {
  const PointerFlow flow = trace_pointers(kernel);

  // A pointer takes the first root that reaches it, and loses it when anything else does.
  std::vector<bool> reached(roots_.size());
  std::vector<Value> pending;
  const auto reach = [&](Value pointer, std::optional<Root> root) {
    std::optional<Root>& known = roots_[index_of(pointer)];
    if (reached[index_of(pointer)] && (!known || known == root)) return;
    known = reached[index_of(pointer)] ? std::nullopt : root;
    reached[index_of(pointer)] = true;
    pending.push_back(pointer);
  };
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    const bool derives =
        instruction.op == Op::Offset || instruction.op == Op::Select || !instruction.blocks.empty();
    for (const Value result : instruction.results) {
      if (!derives && is_pointer(kernel.type_of(result))) reach(result, root_named_by(instruction));
    }
  });
  while (!pending.empty()) {
    const Value source = pending.back();
    pending.pop_back();
    for (const Value target : flow[index_of(source)]) reach(target, of(source));
  }

  for (std::size_t source = 0; source < flow.size(); ++source) {
    const bool loses_root = std::ranges::any_of(flow[source], [&](Value v) { return !of(v); });
    if (roots_[source] && loses_root) escaped_.push_back(*roots_[source]);
  }
  for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    for (const Value leaked : leaked_by(instruction)) {
      if (const auto root = of(leaked)) escaped_.push_back(*root);
    }
  });
  std::ranges::sort(escaped_);
}

bool Roots::escapes(Root root) const { return std::ranges::binary_search(escaped_, root); }

}  // namespace gantry::ir
