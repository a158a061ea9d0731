#include "codegen/unanimity.hpp"

#include "codegen/arithmetic.hpp"

namespace gantry::cpu {
namespace {

using ir::Op;

Unanimity of_condition(Simd& simd, const Lanes& condition) {
  if (!condition.step.is_uniform()) return condition.unanimity;
  return {condition.first, simd.CreateNot(condition.first)};
}

Unanimity of_logic(Simd& simd, Op op, Unanimity a, Unanimity b) {
  if (!a || !b) return {};
  switch (op) {
    case Op::And:
      return {simd.CreateAnd(a.all_true, b.all_true), simd.CreateOr(a.all_false, b.all_false)};
    case Op::Or:
      return {simd.CreateOr(a.all_true, b.all_true), simd.CreateAnd(a.all_false, b.all_false)};
    default: {
      const auto either = [&](llvm::Value* if_a, llvm::Value* if_not_a) {
        return simd.CreateOr(simd.CreateAnd(a.all_true, if_a),
                             simd.CreateAnd(a.all_false, if_not_a));
      };
      return {either(b.all_false, b.all_true), either(b.all_true, b.all_false)};
    }
  }
}

// At most one operand has a slope.
Unanimity of_comparison(Simd& simd, const ir::Instruction& comparison, const Lanes& a,
                        const Lanes& b) {
  const Op op = comparison.op;
  llvm::Value* const at_first = apply(simd, comparison, ir::Type::Bool, {a.first, b.first});
  const Lanes& sloping = a.step.stride != 0 ? a : b;
  if (sloping.step.stride == 0) return {at_first, simd.CreateNot(at_first)};

  const auto [lowest, highest] = simd.extremes(sloping);
  if (op == Op::Equal || op == Op::NotEqual) {
    llvm::Value* const sought = (&sloping == &a ? b : a).first;
    llvm::Value* const is_missed =
        simd.CreateICmpUGT(simd.CreateSub(sought, lowest), simd.CreateSub(highest, lowest));
    return op == Op::Equal ? Unanimity{simd.getFalse(), is_missed}
                           : Unanimity{is_missed, simd.getFalse()};
  }

  const bool is_signed = op == Op::SignedLess || op == Op::SignedLessEqual;
  llvm::Value* const does_not_wrap =
      is_signed ? simd.CreateICmpSLE(lowest, highest) : simd.CreateICmpULE(lowest, highest);
  const auto holds = [&](llvm::Value* if_left, llvm::Value* if_right) {
    return apply(simd, comparison, ir::Type::Bool,
                 {&sloping == &a ? if_left : a.first, &sloping == &a ? b.first : if_right});
  };
  return {simd.CreateAnd(does_not_wrap, holds(highest, lowest)),
          simd.CreateAnd(does_not_wrap, simd.CreateNot(holds(lowest, highest)))};
}

}  // namespace

Unanimity unanimity_of(Simd& simd, const ir::Instruction& instruction,
                       llvm::ArrayRef<Lanes> operands) {
  if (operands.size() != 2) return {};
  const Op op = instruction.op;
  const Lanes& a = operands[0];
  const Lanes& b = operands[1];
  if (op == Op::And || op == Op::Or || op == Op::Xor) {
    return of_logic(simd, op, of_condition(simd, a), of_condition(simd, b));
  }

  const auto is_exact = [](const Lanes& lanes) {
    return lanes.first != nullptr && !lanes.step.modulo_32;
  };
  if (!is_comparison(op) || !is_exact(a) || !is_exact(b) ||
      (a.step.stride != 0 && b.step.stride != 0)) {
    return {};
  }
  const Unanimity ends = of_comparison(simd, instruction, a, b);
  llvm::Value* const guard = simd.both(a.guard, b.guard);
  return {simd.both(guard, ends.all_true), simd.both(guard, ends.all_false)};
}

}  // namespace gantry::cpu
