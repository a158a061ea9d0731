// The test of `for (; k > 0 && a[k] > x; k--)` is an If followed by one BreakIf. NVIDIA's compiler
// does not see the count through that If, so it would not unroll the loop or keep `a` in registers.
#include <algorithm>

#include "gantry/ir/walk.hpp"
#include "gpu/passes.hpp"

namespace gantry::ir {
namespace {

using Constants = std::vector<std::optional<std::uint64_t>>;  // Of each value.

// An exit that can be taken before the If at `position`, because one of its arms leads straight to
// the BreakIf that follows.
struct EarlyExit {
  std::size_t position;
  bool if_true;
  std::vector<Value> results;
};

std::optional<EarlyExit> find_early_exit(const std::vector<Instruction>& code, std::size_t exit,
                                         const Constants& constants) {
  const auto constant = [&](Value value) { return constants[index_of(value)]; };
  std::vector<Value> needed = code[exit].operands;  // The condition, then the results.
  std::uint64_t leaves_if = 1;
  std::size_t next = exit;
  if (next > 0 && code[next - 1].op == Op::Xor && code[next - 1].result() == needed.front() &&
      constant(code[next - 1].operands[1]) == 1 &&
      std::ranges::count(needed, needed.front()) == 1) {
    needed.front() = code[--next].operands[0];
    leaves_if = 0;
  }
  if (next == 0 || code[next - 1].op != Op::If) return std::nullopt;

  const Instruction& branch = code[next - 1];
  for (const bool if_true : {true, false}) {
    const Block& arm = branch.blocks[if_true ? 0 : 1];
    if (!arm.instructions.empty()) continue;
    std::vector<Value> values = needed;
    for (std::size_t i = 0; i < arm.yields.size(); ++i) {
      std::ranges::replace(values, branch.results[i], arm.yields[i]);
    }
    if (constant(values.front()) != leaves_if) continue;
    return EarlyExit{next - 1, if_true, {values.begin() + 1, values.end()}};
  }
  return std::nullopt;
}

void add_early_exits(Function& kernel, Block& body, Value truth, Constants& constants) {
  // Backwards, so that each new exit is looked at in its turn.
  for (std::size_t i = body.instructions.size(); i-- > 0;) {
    if (body.instructions[i].op != Op::BreakIf) continue;
    const std::optional<EarlyExit> early = find_early_exit(body.instructions, i, constants);
    if (!early) continue;
    const auto branch = body.instructions.begin() + static_cast<std::ptrdiff_t>(early->position);
    Block added;
    Builder builder(kernel, added);
    builder.set_location(branch->location);
    const Value condition = branch->operands.front();
    builder.break_if(early->if_true ? condition : builder.binary(Op::Xor, condition, truth),
                     early->results);
    constants.resize(kernel.types.size());
    body.instructions.insert(branch, added.instructions.begin(), added.instructions.end());
    i = early->position + added.instructions.size();
  }
}

}  // namespace

void split_loop_exits(Function& kernel) {
  Block start;
  const Value truth = Builder(kernel, start).boolean(true);
  kernel.body.instructions.insert(kernel.body.instructions.begin(), start.instructions.front());

  Constants constants(kernel.types.size());
  for_each_instruction(kernel.body, [&](Instruction& instruction) {
    if (instruction.op == Op::Constant)
      constants[index_of(instruction.result())] = instruction.immediate;
    if (instruction.op == Op::Loop)
      add_early_exits(kernel, instruction.blocks.front(), truth, constants);
  });
}

}  // namespace gantry::ir
