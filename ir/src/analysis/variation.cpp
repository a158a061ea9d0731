#include "gantry/ir/analysis/variation.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "gantry/ir/walk.hpp"

namespace gantry::ir {
namespace {

constexpr Step kUniformStep{};
constexpr Step kVaryingStep{.kind = Step::Kind::Varying};

// No access is the better for a longer stride, and products of two such cannot overflow.
constexpr std::int64_t kLongestStride = std::int64_t{1} << 16;

// The step with this stride, no more certain than `from`.
Step with_stride(Step from, std::int64_t stride) {
  if (!from.has_stride() || std::abs(stride) > kLongestStride) return kVaryingStep;
  if (from.is_varying()) return {Step::Kind::MostlyStrided, stride, from.modulo_32};
  if (stride != 0) return {Step::Kind::Strided, stride, from.modulo_32};
  return from.modulo_32 ? kVaryingStep : kUniformStep;
}

Step least_certain(Step a, Step b) {
  return {std::max(a.kind, b.kind), 0, a.modulo_32 || b.modulo_32};
}

Step mostly(Step step) {
  return with_stride({Step::Kind::MostlyStrided, 0, step.modulo_32}, step.stride);
}

// Of a value that is one or the other, where all work-items make the same choice.
Step either(Step a, Step b) {
  return a.stride == b.stride ? with_stride(least_certain(a, b), a.stride) : kVaryingStep;
}

bool is_flat(Step step) { return step.has_stride() && step.stride == 0 && !step.modulo_32; }

// How one value gets its step: from its instruction, or else from `source`, as one of several that
// control flow chooses between by `choice`.
struct Equation {
  Value target{};
  const Instruction* instruction = nullptr;
  Value source{};
  std::optional<Value> choice;
};

// A kernel's equations, in the order of its code.
struct Equations {
  explicit Equations(const Function& kernel) : readers(kernel.types.size()) {
    add_block(kernel.body, nullptr);
  }

  std::vector<Equation> all;
  std::vector<std::vector<std::size_t>> readers;  // Of each value.

 private:
  void add_block(const Block& block, const Instruction* loop) {
    for (const Instruction& instruction : block.instructions) {
      const std::span operands{instruction.operands};
      if (instruction.op == Op::Loop) {
        const Block& body = instruction.blocks.front();
        add_merges(body.parameters, operands);
        add_block(body, &instruction);
        add_merges(body.parameters, body.yields);
      } else if (instruction.op == Op::BreakIf) {
        add_merges(loop->results, operands.subspan(1), operands[0]);
      } else if (!instruction.blocks.empty()) {
        for (const Block& arm : instruction.blocks) {
          add_block(arm, nullptr);
          add_merges(instruction.results, arm.yields, operands[0]);
        }
      } else {
        for (const Value result : instruction.results) add({result, &instruction}, operands);
      }
    }
  }

  void add_merges(std::span<const Value> targets, std::span<const Value> sources,
                  std::optional<Value> choice = {}) {
    for (std::size_t i = 0; i < targets.size(); ++i) {
      add({.target = targets[i], .source = sources[i], .choice = choice},
          std::array{sources[i], choice.value_or(sources[i])});
    }
  }

  void add(const Equation& equation, std::span<const Value> inputs) {
    for (const Value input : inputs) readers[index_of(input)].push_back(all.size());
    all.push_back(equation);
  }
};

// Solves one axis. Loop parameters start from their initial values and only become less certain.
// When one does, only what it changes is worked out again, earliest first.
class AxisSolver {
 public:
  AxisSolver(const Function& kernel, const Definitions& definitions, unsigned axis, bool small_ids)
      : kernel_(kernel),
        definitions_(definitions),
        axis_(axis),
        small_ids_(small_ids),
        steps_(kernel.types.size()),
        has_merged_(kernel.types.size()) {}

  std::vector<Step> solve(const Equations& equations) && {
    std::set<std::size_t> stale;
    for (std::size_t next = 0; next < equations.all.size() || !stale.empty();) {
      const Equation& equation =
          equations.all[stale.empty() ? next++ : stale.extract(stale.begin()).value()];
      const Step step = evaluate(equation);
      if (std::exchange(steps_[index_of(equation.target)], step) == step) continue;
      for (const std::size_t reader : equations.readers[index_of(equation.target)]) {
        if (reader < next) stale.insert(reader);
      }
    }
    return std::move(steps_);
  }

 private:
  Step of(Value value) const { return steps_[index_of(value)]; }

  Step evaluate(const Equation& equation) {
    if (equation.instruction != nullptr) return transfer(*equation.instruction);
    Step source = of(equation.source);
    if (source.is_varying() || (equation.choice && !of(*equation.choice).is_uniform())) {
      source = kVaryingStep;
    }
    const bool is_first = !has_merged_[index_of(equation.target)];
    has_merged_[index_of(equation.target)] = true;
    return is_first ? source : either(of(equation.target), source);
  }

  Step transfer(const Instruction& instruction) const {
    switch (instruction.op) {
      case Op::GlobalId:
      case Op::LocalId: return with_stride(kUniformStep, instruction.index == axis_ ? 1 : 0);
      case Op::Load: {
        const Value pointer = instruction.operands[0];
        const bool is_shared = kernel_.type_of(pointer) != Type::PrivatePointer;
        return is_shared && !instruction.is_volatile && of(pointer).is_uniform() ? kUniformStep
                                                                                 : kVaryingStep;
      }
      default: return is_pure(instruction.op) ? transfer_pure(instruction) : kVaryingStep;
    }
  }

  Step transfer_pure(const Instruction& instruction) const {
    const auto all_operands = [&](auto test) {
      return std::ranges::all_of(instruction.operands, [&](Value v) { return test(of(v)); });
    };
    if (all_operands([](Step step) { return step.is_uniform(); })) return kUniformStep;

    const Type type = kernel_.type_of(instruction.result());
    if (instruction.op == Op::Builtin || is_float(type) || bit_width(type) < 32)
      return kVaryingStep;
    if (all_operands(is_flat)) return mostly(kUniformStep);
    if (instruction.op == Op::Select) return select(instruction);
    if (is_conversion(instruction.op)) return convert(instruction);
    return arithmetic(instruction);
  }

  Step select(const Instruction& instruction) const {
    const Step if_true = of(instruction.operands[1]);
    const Step if_false = of(instruction.operands[2]);
    if (of(instruction.operands[0]).is_uniform()) return either(if_true, if_false);
    const Step usual = of(instruction.operands[usual_choice(if_true, if_false)]);
    return usual.has_stride() ? mostly(usual) : kVaryingStep;
  }

  Step convert(const Instruction& instruction) const {
    Step source = of(instruction.operands[0]);
    switch (instruction.op) {
      case Op::Truncate: source.modulo_32 = false; break;
      case Op::SignExtend:
      case Op::ZeroExtend: source.modulo_32 = !is_narrowed_id(instruction.operands[0]); break;
      default: return kVaryingStep;
    }
    return with_stride(source, source.stride);
  }

  // Whether this is `int i = get_global_id(0)` or the like, and the id is known to fit.
  bool is_narrowed_id(Value value) const {
    const Instruction* narrowing = definitions_[value];
    if (narrowing == nullptr || narrowing->op != Op::Truncate) return false;
    const Instruction* id = definitions_[narrowing->operands[0]];
    return id != nullptr && (id->op == Op::LocalId || (id->op == Op::GlobalId && small_ids_));
  }

  Step arithmetic(const Instruction& instruction) const {
    const Value left = instruction.operands[0];
    const Value right = instruction.operands[1];
    const Step a = of(left);
    const Step b = of(right);
    if (!a.has_stride() || !b.has_stride()) return kVaryingStep;
    switch (instruction.op) {
      case Op::Add:
      case Op::Offset: return with_stride(least_certain(a, b), a.stride + b.stride);
      case Op::Sub: return with_stride(least_certain(a, b), a.stride - b.stride);
      case Op::Mul: return b.is_uniform() ? scale(a, right) : scale(b, left);
      case Op::ShiftLeft: {
        const auto count = definitions_.constant(right);
        return count && *count < 32 ? with_stride(a, a.stride * (std::int64_t{1} << *count))
                                    : kVaryingStep;
      }
      case Op::SignedMin:
      case Op::SignedMax:
      case Op::UnsignedMin:
      case Op::UnsignedMax:
        if (a.modulo_32 || b.modulo_32 || is_flat(a) == is_flat(b)) return kVaryingStep;
        return mostly(is_flat(a) ? b : a);
      default:
        return a.stride == 1 && !a.modulo_32 && is_flat(b) ? divide(instruction) : kVaryingStep;
    }
  }

  Step scale(Step step, Value factor) const {
    const auto bits = definitions_.constant(factor);
    if (!bits) return kVaryingStep;
    const std::int64_t multiplier = as_signed(kernel_.type_of(factor), *bits);
    if (multiplier > kLongestStride || multiplier < -kLongestStride) return kVaryingStep;
    return with_stride(step, step.stride * multiplier);
  }

  // A consecutive value over a flat one: the quotient is mostly flat, the remainder mostly
  // consecutive, unless the divisor is known to be short.
  Step divide(const Instruction& instruction) const {
    constexpr unsigned kShortestRunBits = 4;
    const auto constant = definitions_.constant(instruction.operands[1]);
    const auto at_least = [&](std::uint64_t least) { return constant.value_or(least) >= least; };
    const Step quotient = mostly(kUniformStep);
    const Step remainder = mostly(of(instruction.operands[0]));
    switch (instruction.op) {
      case Op::SignedDiv:
      case Op::UnsignedDiv: return at_least(1U << kShortestRunBits) ? quotient : kVaryingStep;
      case Op::SignedRem:
      case Op::UnsignedRem: return at_least(1U << kShortestRunBits) ? remainder : kVaryingStep;
      case Op::SignedShiftRight:
      case Op::UnsignedShiftRight: return at_least(kShortestRunBits) ? quotient : kVaryingStep;
      case Op::And:
        return !constant || std::countr_one(*constant) >= int{kShortestRunBits} ? remainder
                                                                                : kVaryingStep;
      default: return kVaryingStep;
    }
  }

  const Function& kernel_;
  const Definitions& definitions_;
  unsigned axis_;
  bool small_ids_;
  std::vector<Step> steps_;
  std::vector<bool> has_merged_;
};

}  // namespace

Variation::Variation(const Function& kernel, bool small_ids) {
  const Definitions definitions{kernel};
  const Equations equations{kernel};
  for (unsigned axis = 0; axis < steps_.size(); ++axis) {
    steps_[axis] = AxisSolver{kernel, definitions, axis, small_ids}.solve(equations);
  }
}

}  // namespace gantry::ir
