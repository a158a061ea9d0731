#include "gantry/ir/passes/inline_calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "copier.hpp"
#include "gantry/error.hpp"
#include "gantry/ir/analysis/call_order.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/verify.hpp"

namespace gantry::ir {
namespace {

// What a block comes to once its calls are inlined.
struct Extent {
  std::size_t instructions = 0;  // Stops counting just past the limit.
  std::size_t depth = 0;
};

Extent measure(const Block& block, std::span<const Extent> functions) {
  Extent total;
  const auto include = [&](Extent nested) {
    total.instructions += nested.instructions;
    total.depth = std::max(total.depth, nested.depth + 1);
  };
  for (const Instruction& instruction : block.instructions) {
    ++total.instructions;
    if (instruction.op == Op::Call) include(functions[instruction.index]);
    for (const Block& nested : instruction.blocks) include(measure(nested, functions));
  }
  total.instructions = std::min(total.instructions, kMaxInlinedInstructions + 1);
  return total;
}

void check_extent(const Module& module) {
  std::vector<Extent> extents(module.functions.size());
  for (const std::uint32_t index : callees_first(module)) {
    extents[index] = measure(module.functions[index].body, extents);
  }
  const Function& root = module.functions.front();
  const auto refuse = [&](std::string_view excess) {
    throw Error(GANTRY_ERROR_COMPILE,
                fmt::format("{}: with its calls inlined, '{}' {}", describe(module, root.location),
                            root.name, excess));
  };
  if (extents.front().instructions > kMaxInlinedInstructions) {
    refuse(fmt::format("has more than {} instructions", kMaxInlinedInstructions));
  }
  if (extents.front().depth > kMaxNesting) {
    refuse(fmt::format("nests blocks and calls more than {} deep", kMaxNesting));
  }
}

// One copy of a function's body.
class InlinedBody {
 public:
  InlinedBody(const Module& module, const Function& source, Function& target, Location call)
      : module_(module),
        source_(source),
        target_(target),
        call_(call),
        copier_(source, target),
        first_variable_(static_cast<std::uint32_t>(target.variables.size())) {
    for (const Variable& variable : source.variables) {
      target.variables.emplace_back(variable).location = place(variable.location);
    }
  }

  // Returns what the function yields.
  std::vector<Value> append_to(Block& block, std::span<const Value> arguments) {
    copier_.bind(source_.body.parameters, arguments);
    fill(source_.body, block);
    return copier_.copies_of(source_.body.yields);
  }

 private:
  Location place(Location own) const { return own.line != 0 ? own : call_; }

  void fill(const Block& original, Block& block) {
    for (const Instruction& instruction : original.instructions) {
      if (instruction.op == Op::Call) {
        InlinedBody callee(module_, module_.functions[instruction.index], target_,
                           place(instruction.location));
        copier_.bind(instruction.results,
                     callee.append_to(block, copier_.copies_of(instruction.operands)));
        continue;
      }
      Instruction& copy = block.instructions.emplace_back(
          copier_.copy(instruction, [this](const Block& from, Block& to) { fill(from, to); }));
      copy.location = place(copy.location);
      if (copy.op == Op::VariableAddress) copy.index += first_variable_;
    }
  }

  const Module& module_;
  const Function& source_;
  Function& target_;
  Location call_;
  Copier copier_;
  std::uint32_t first_variable_;
};

}  // namespace

void inline_calls(Module& module) {
  check_extent(module);
  if (module.functions.size() == 1) return;
  const Function& root = module.functions.front();
  Function whole = without_body(root);
  whole.variables.clear();  // The copy adds them.
  InlinedBody(module, root, whole, root.location).append_to(whole.body, {});
  module.functions.clear();
  module.functions.push_back(std::move(whole));
}

}  // namespace gantry::ir
