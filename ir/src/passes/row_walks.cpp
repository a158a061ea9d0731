#include "gantry/ir/passes/row_walks.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "copier.hpp"
#include "gantry/ir/analysis/variation.hpp"
#include "gantry/ir/builder.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir {
namespace {

constexpr std::size_t kLongestRowWalk = 80;  // Instructions.

// How much each value of an innermost loop grows from one iteration to the next, barring overflow.
class Growth {
 public:
  Growth(const Function& kernel, const Definitions& definitions, const Block& body)
      : kernel_(kernel), definitions_(definitions) {
    for (std::size_t i = 0; i < body.parameters.size(); ++i) {
      const Instruction* next = definitions[body.yields[i]];
      const bool counts = next != nullptr && (next->op == Op::Add || next->op == Op::Offset) &&
                          next->operands[0] == body.parameters[i];
      steps_[body.parameters[i]] = counts ? small_constant(next->operands[1]) : std::nullopt;
    }
    for (const Instruction& instruction : body.instructions) {
      for (const Value result : instruction.results) steps_[result] = step_of(instruction);
    }
  }

  std::optional<std::int64_t> of(Value value) const {
    const auto found = steps_.find(value);
    return found == steps_.end() ? 0 : found->second;
  }

 private:
  static constexpr std::int64_t kLargestStep = 1 << 16;

  std::optional<std::int64_t> small_constant(Value value) const {
    const auto bits = definitions_.constant(value);
    const std::int64_t number = bits ? as_signed(kernel_.type_of(value), *bits) : kLargestStep;
    return number > -kLargestStep && number < kLargestStep ? std::optional{number} : std::nullopt;
  }

  std::optional<std::int64_t> step_of(const Instruction& instruction) const {
    const auto& operands = instruction.operands;
    if (!is_pure(instruction.op)) return std::nullopt;
    if (std::ranges::all_of(operands, [&](Value v) { return of(v) == 0; })) return 0;
    const auto a = of(operands.front());
    const auto b = of(operands.back());
    if (!a || !b || std::abs(*a) > kLargestStep || std::abs(*b) > kLargestStep) return std::nullopt;
    const auto factor = small_constant(operands.back());
    switch (instruction.op) {
      case Op::Add:
      case Op::Offset: return *a + *b;
      case Op::Sub: return *a - *b;
      case Op::SignExtend:
      case Op::ZeroExtend:
      case Op::Truncate: return a;
      case Op::Mul: return factor ? std::optional{*a * *factor} : std::nullopt;
      case Op::ShiftLeft:
        return factor && *factor < 16 ? std::optional{*a << *factor} : std::nullopt;
      default: return std::nullopt;
    }
  }

  const Function& kernel_;
  const Definitions& definitions_;
  std::unordered_map<Value, std::optional<std::int64_t>> steps_;
};

// The instructions that decide, from iteration to iteration, when a loop ends. Empty unless they
// are all pure, so that they can be run ahead.
std::vector<const Instruction*> counting_part(const Block& body, Value exit_condition) {
  std::unordered_set<Value> needed{exit_condition};
  const auto is_needed = [&](Value value) { return needed.contains(value); };
  std::vector<const Instruction*> part;
  for (std::size_t known = 0; known != needed.size();) {
    known = needed.size();
    part.clear();
    for (std::size_t i = 0; i < body.parameters.size(); ++i) {
      if (is_needed(body.parameters[i])) needed.insert(body.yields[i]);
    }
    for (std::size_t left = body.instructions.size(); left > 0; --left) {
      const Instruction& instruction = body.instructions[left - 1];
      if (std::ranges::none_of(instruction.results, is_needed)) continue;
      if (!is_pure(instruction.op)) return {};
      needed.insert(instruction.operands.begin(), instruction.operands.end());
      part.push_back(&instruction);
    }
  }
  std::ranges::reverse(part);
  return part;
}

// How many iterations to run at once; 0 if this is no row walk.
unsigned iterations_at_once(const Function& kernel, const Definitions& definitions,
                            const Variation& variation, const Instruction& loop) {
  const Block& body = loop.blocks.front();
  const auto exits = exits_of(loop);
  std::size_t length = 0;
  bool is_plain = exits.size() == 1;
  for_each_instruction(body, [&](const Instruction& instruction) {
    ++length;
    is_plain &= instruction.op != Op::Loop && instruction.op != Op::Barrier;
  });
  if (!is_plain || length > kLongestRowWalk) return 0;

  const Growth growth{kernel, definitions, body};
  for (const Instruction& access : body.instructions) {
    if ((access.op != Op::Load && access.op != Op::Store) || access.is_volatile) continue;
    const Value pointer = access.operands[0];
    const Step step = variation.along(0, pointer);
    const std::span moved = moved_values(access);
    const auto bytes =
        static_cast<std::int64_t>(moved.size() * byte_size(kernel.type_of(moved[0])));
    const bool is_far_apart = !step.has_stride() || std::abs(step.stride) > 4 * bytes;
    if (is_far_apart && bytes <= 8 && kernel.type_of(pointer) != Type::PrivatePointer &&
        growth.of(pointer) == bytes) {
      return bytes <= 2 ? 8 : 4;
    }
  }
  return 0;
}

class BatchedCopy {
 public:
  BatchedCopy(Function& kernel, const Instruction& loop)
      : kernel_(kernel),
        body_(loop.blocks.front()),
        exit_condition_(exits_of(loop).front()->operands[0]),
        counting_(counting_part(body_, exit_condition_)),
        copier_(kernel, kernel) {
    for_each_use(loop, [&](const Value& used) { copier_.bind({&used, 1}, {&used, 1}); });
  }

  bool is_possible() const { return !counting_.empty(); }

  // Its results are the parameters with which the original loop goes on.
  Instruction make(const Instruction& loop, unsigned iterations) {
    Block body{.parameters = copier_.define(body_.parameters)};
    Builder builder{kernel_, body};
    builder.set_location(loop.location);
    Value some_would_leave = builder.boolean(false);
    for (unsigned i = 0; i < iterations; ++i) {
      for (const Instruction* instruction : counting_) {
        append(*instruction, body);
        body.instructions.back().no_signed_wrap = false;  // The loop may have ended by then.
      }
      some_would_leave = builder.binary(Op::Or, some_would_leave, copier_.copy_of(exit_condition_));
      advance();
    }
    builder.break_if(some_would_leave, body.parameters);

    copier_.bind(body_.parameters, body.parameters);
    for (unsigned i = 0; i < iterations; ++i) {
      fill(body_, body);
      advance();
    }
    body.yields = copier_.copies_of(body_.parameters);
    return {.op = Op::Loop,
            .operands = loop.operands,
            .results = copier_.define(body_.parameters),
            .blocks = {std::move(body)},
            .location = loop.location};
  }

 private:
  void advance() { copier_.bind(body_.parameters, copier_.copies_of(body_.yields)); }

  void append(const Instruction& original, Block& block) {
    block.instructions.push_back(
        copier_.copy(original, [this](const Block& from, Block& to) { fill(from, to); }));
  }

  void fill(const Block& original, Block& block) {
    for (const Instruction& instruction : original.instructions) {
      if (instruction.op != Op::BreakIf) append(instruction, block);
    }
  }

  Function& kernel_;
  const Block& body_;
  Value exit_condition_;
  std::vector<const Instruction*> counting_;
  Copier copier_;
};

using RowWalks = std::unordered_map<const Instruction*, unsigned>;

bool add_batched_copies(Function& kernel, Block& block, const RowWalks& walks) {
  bool changed = false;
  std::vector<Instruction> rewritten;
  for (Instruction& instruction : block.instructions) {
    for (Block& nested : instruction.blocks) changed |= add_batched_copies(kernel, nested, walks);
    if (const auto walk = walks.find(&instruction); walk != walks.end()) {
      if (BatchedCopy copy{kernel, instruction}; copy.is_possible()) {
        instruction.operands = rewritten.emplace_back(copy.make(instruction, walk->second)).results;
        changed = true;
      }
    }
    rewritten.push_back(std::move(instruction));
  }
  block.instructions = std::move(rewritten);
  return changed;
}

}  // namespace

bool unroll_row_walks(Function& kernel) {
  const Definitions definitions{kernel};
  const Variation variation{kernel};
  RowWalks walks;
  for_each_instruction(kernel.body, [&](const Instruction& loop) {
    if (loop.op != Op::Loop) return;
    if (const unsigned iterations = iterations_at_once(kernel, definitions, variation, loop)) {
      walks[&loop] = iterations;
    }
  });
  return !walks.empty() && add_batched_copies(kernel, kernel.body, walks);
}

}  // namespace gantry::ir
