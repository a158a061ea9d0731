#include "flow.hpp"

#include <algorithm>
#include <utility>

namespace gantry::frontend {
namespace {

// Gives `choice`, an If or a Switch, a block for each arm, and returns how each ends.
std::vector<Flow> lower_arms(Emitter& emit, ir::Instruction& choice, std::span<const Arm> arms) {
  std::vector<Flow> flows;
  for (const Arm& arm : arms) {
    choice.blocks.push_back(emit.block([&] {
      flows.push_back(arm());
      return Values{};
    }));
  }
  return flows;
}

// The flag after `choice`, if it follows without the blocks yielding it.
std::optional<Flag> implied_flag(Emitter& emit, const ir::Instruction& choice,
                                 std::span<const Flow> flows, Jump jump) {
  const Flag first = flows.front()[jump];
  if (std::ranges::all_of(flows, [&](const Flow& flow) { return flow[jump] == first; })) {
    return first;
  }
  if (choice.op != Op::If) return std::nullopt;
  const Value condition = choice.operands.front();
  const Flag second = flows.back()[jump];
  if (first == Flag{true} && second == Flag{false}) return condition;
  if (first == Flag{false} && second == Flag{true}) return emit.logical_not(condition);
  return std::nullopt;
}

Flow emit_choice(Emitter& emit, ir::Instruction choice, JumpSet needed, std::span<const Arm> arms) {
  const std::vector<Flow> flows = lower_arms(emit, choice, arms);
  Flow merged;
  std::vector<Jump> yielded;
  for (const Jump jump : kJumps) {
    if ((needed & jump) == 0) continue;
    if (const std::optional<Flag> implied = implied_flag(emit, choice, flows, jump)) {
      merged[jump] = *implied;
      continue;
    }
    yielded.push_back(jump);
    for (std::size_t arm = 0; arm < flows.size(); ++arm) {
      Emitter at_end(emit.function(), choice.blocks[arm]);
      at_end.set_location(emit.location());
      choice.blocks[arm].yields.push_back(value_of(at_end, flows[arm][jump]));
    }
  }
  if (std::ranges::count(choice.blocks, ir::Block{}) == std::ssize(choice.blocks)) return merged;

  const std::vector<Type> types(yielded.size(), Type::Bool);
  const Values results = emit.append(std::move(choice), types).results;
  for (std::size_t index = 0; index < yielded.size(); ++index) {
    merged[yielded[index]] = results[index];
  }
  return merged;
}

}  // namespace

Value value_of(Emitter& emit, Flag flag) {
  const bool* known = std::get_if<bool>(&flag);
  return known != nullptr ? emit.boolean(*known) : std::get<Value>(flag);
}

Flag either(Emitter& emit, Flag left, Flag right) {
  if (left == Flag{false} || right == Flag{true}) return right;
  if (right == Flag{false} || left == Flag{true}) return left;
  return emit.binary(Op::Or, std::get<Value>(left), std::get<Value>(right));
}

Flag Flow::any_of(Emitter& emit, JumpSet jumps) const {
  Flag any = false;
  for (const Jump jump : kJumps) {
    if ((jumps & jump) != 0) any = either(emit, any, (*this)[jump]);
  }
  return any;
}

Flow emit_branch(Emitter& emit, Flag condition, JumpSet needed, const Arm& if_true,
                 const Arm& if_false) {
  if (const bool* known = std::get_if<bool>(&condition)) return *known ? if_true() : if_false();
  return emit_choice(emit, {.op = Op::If, .operands = {std::get<Value>(condition)}}, needed,
                     std::array{if_true, if_false});
}

Flow emit_switch(Emitter& emit, ir::Instruction instruction, JumpSet needed,
                 std::span<const Arm> arms) {
  if (arms.size() == 1) return arms.front()();
  return emit_choice(emit, std::move(instruction), needed, arms);
}

}  // namespace gantry::frontend
