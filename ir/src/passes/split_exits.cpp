#include "gantry/ir/passes/split_exits.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "gantry/ir/builder.hpp"
#include "gantry/ir/passes/simplify.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir {
namespace {

// Each round splits one more test off each condition.
constexpr int kMaxSplitRounds = 8;

// An arm of an If that does nothing but make the exit after it certain.
struct Shortcut {
  bool is_then_arm;
  std::vector<Value> results;  // Of the loop.
};

using Shortcuts = std::map<Value, Shortcut>;  // By the first result of the If.

// Looks for the If that `exit` tests, directly before it or before the negation that it tests.
void find_shortcut(std::span<const Instruction> before, const Instruction& exit,
                   const Definitions& definitions, Shortcuts& shortcuts) {
  Value flag = exit.operands.front();
  std::uint64_t leaves_on = 1;
  if (!before.empty() && definitions[flag] == &before.back() && before.back().op == Op::Xor &&
      definitions.constant(before.back().operands[1]) == 1) {
    if (std::ranges::count(exit.operands, flag) > 1) return;
    flag = before.back().operands[0];
    leaves_on = 0;
    before = before.first(before.size() - 1);
  }
  if (before.empty() || definitions[flag] != &before.back() || before.back().op != Op::If) return;

  const Instruction& branch = before.back();
  for (const Block& arm : branch.blocks) {
    const auto after_arm = [&](Value value) {
      const auto result = std::ranges::find(branch.results, value);
      return result == branch.results.end() ? value : arm.yields[result - branch.results.begin()];
    };
    if (!arm.instructions.empty() || definitions.constant(after_arm(flag)) != leaves_on) continue;
    Shortcut shortcut{.is_then_arm = &arm == &branch.blocks.front()};
    std::ranges::transform(std::span(exit.operands).subspan(1),
                           std::back_inserter(shortcut.results), after_arm);
    shortcuts.emplace(branch.result(), std::move(shortcut));
  }
}

Shortcuts find_shortcuts(const Function& function) {
  const Definitions definitions(function);
  Shortcuts shortcuts;
  for_each_instruction(function.body, [&](const Instruction& loop) {
    if (loop.op != Op::Loop) return;
    for (const Instruction* exit : exits_of(loop)) {
      find_shortcut({loop.blocks.front().instructions.data(), exit}, *exit, definitions, shortcuts);
    }
  });
  return shortcuts;
}

// Leaves the loop before each such If, whose other arm `simplify` then finds to be certain.
void take_shortcuts(Function& function, Block& block, const Shortcuts& shortcuts) {
  Builder builder(function, block);
  for (Instruction& instruction : std::exchange(block.instructions, {})) {
    for (Block& nested : instruction.blocks) take_shortcuts(function, nested, shortcuts);
    if (!instruction.results.empty() && shortcuts.contains(instruction.result())) {
      const auto& [is_then_arm, results] = shortcuts.at(instruction.result());
      const Value condition = instruction.operands.front();
      builder.set_location(instruction.location);
      builder.break_if(is_then_arm ? condition : builder.logical_not(condition), results);
    }
    builder.insert(std::move(instruction));
  }
}

}  // namespace

void split_exits(Function& function, std::span<const Constant> constants) {
  for (int round = 0; round < kMaxSplitRounds; ++round) {
    const Shortcuts shortcuts = find_shortcuts(function);
    if (shortcuts.empty()) return;
    take_shortcuts(function, function.body, shortcuts);
    simplify(function, constants);
  }
}

}  // namespace gantry::ir
