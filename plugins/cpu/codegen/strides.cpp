#include "codegen/strides.hpp"

#include "codegen/arithmetic.hpp"
#include "codegen/unanimity.hpp"

namespace gantry::cpu {
namespace {

using ir::Op;

bool is_extreme(Op op) { return op >= Op::SignedMin && op <= Op::UnsignedMax; }

// Operations that cut a consecutive value into runs.
bool cuts_into_runs(Op op) {
  return is_division(op) || op == Op::SignedShiftRight || op == Op::UnsignedShiftRight ||
         op == Op::And;
}

class StrideEmitter {
 public:
  StrideEmitter(Simd& simd, const ir::Instruction& instruction, ir::Type type,
                llvm::ArrayRef<Lanes> operands)
      : simd_(simd), instruction_(instruction), type_(type), operands_(operands) {}

  Lanes emit(ir::Step step) {
    Lanes result{.step = step};
    if (!step.is_varying()) {
      result.first = on_first_lanes(step.is_uniform());
      if (step.modulo_32) result.all = on_vectors();
      return result;
    }
    if (!step.has_stride() || !guess(result)) {
      result = Lanes::varying(on_vectors());
      if (type_ == ir::Type::Bool) result.unanimity = unanimity_of(simd_, instruction_, operands_);
      return result;
    }
    // A division is slow enough to be worth jumping over when the guess is right.
    result.all = !is_division(op())
                     ? on_vectors()
                     : simd_
                           .usually(
                               result.guard, [&] { return Values{simd_.vector_of(result)}; },
                               [&] { return Values{on_vectors()}; })
                           .front();
    return result;
  }

 private:
  Op op() const { return instruction_.op; }

  llvm::Value* on_vectors() {
    Values vectors;
    for (const Lanes& operand : operands_) {
      const bool is_one_choice = op() == Op::Select && vectors.empty() && operand.step.is_uniform();
      vectors.push_back(is_one_choice ? operand.first : simd_.vector_of(operand));
    }
    return apply(simd_, instruction_, type_, vectors);
  }

  Values first_lanes() const {
    Values firsts;
    for (const Lanes& operand : operands_) firsts.push_back(operand.first);
    return firsts;
  }

  // The first lane may be inactive, and free to overflow, unless the value is uniform.
  llvm::Value* on_first_lanes(bool is_uniform) {
    const Values firsts = first_lanes();
    if (is_uniform && instruction_.no_signed_wrap) {
      if (op() == Op::Add) return simd_.CreateNSWAdd(firsts[0], firsts[1]);
      if (op() == Op::Sub) return simd_.CreateNSWSub(firsts[0], firsts[1]);
      if (op() == Op::Mul) return simd_.CreateNSWMul(firsts[0], firsts[1]);
    }
    return apply(simd_, instruction_, type_, firsts);
  }

  // Sets `first` and `guard`, unless an operand has lost its stride by passing through a slot.
  bool guess(Lanes& result) {
    if (op() == Op::Select && !operands_[0].step.is_uniform()) return guess_choice(result);
    if (llvm::is_contained(first_lanes(), nullptr)) return false;
    for (const Lanes& operand : operands_) result.guard = simd_.both(result.guard, operand.guard);

    const bool has_slope =
        llvm::any_of(operands_, [](const Lanes& l) { return l.step.stride != 0; });
    Values firsts = first_lanes();
    if (is_division(op()) && result.guard != nullptr) {
      // Where a guess has failed, so may the protection of this divisor.
      firsts[1] = simd_.CreateSelect(result.guard, firsts[1], constant(1));
    }
    if (has_slope && is_extreme(op())) {
      guess_unclamped(result);
    } else {
      result.first = apply(simd_, instruction_, type_, firsts);
      if (has_slope && cuts_into_runs(op())) guess_one_run(result, firsts[1]);
    }
    return true;
  }

  bool guess_choice(Lanes& result) {
    const std::size_t choice = ir::usual_choice(operands_[1].step, operands_[2].step);
    const Lanes& usual = operands_[choice];
    if (usual.first == nullptr || usual.step.stride != result.step.stride) return false;
    // A choice that depends on data is no better than a guess at the data.
    const Unanimity condition = operands_[0].unanimity;
    if (!condition) return false;
    result.step.modulo_32 = usual.step.modulo_32;
    result.first = usual.first;
    result.guard = simd_.both(usual.guard, choice == 1 ? condition.all_true : condition.all_false);
    return true;
  }

  void guess_unclamped(Lanes& result) {
    const bool slopes_first = operands_[0].step.stride != 0;
    const Lanes& value = operands_[slopes_first ? 0 : 1];
    llvm::Value* const bound = operands_[slopes_first ? 1 : 0].first;
    const auto [lowest, highest] = simd_.extremes(value);

    const bool is_maximum = op() == Op::SignedMax || op() == Op::UnsignedMax;
    result.first = value.first;
    require(result, in_order(lowest, highest));
    require(result, is_maximum ? in_order(bound, lowest) : in_order(highest, bound));
  }

  // The dividend is consecutive, so all lanes are in one run if its two ends are.
  void guess_one_run(Lanes& result, llvm::Value* divisor) {
    llvm::Value* const first = operands_[0].first;
    llvm::Value* const last = simd_.last_lane(operands_[0]);
    require(result, in_order(first, last));
    if (is_division(op())) {
      llvm::Value* const rest =
          is_signed() ? simd_.CreateSRem(first, divisor) : simd_.CreateURem(first, divisor);
      require(result, in_order(constant(0), first));
      require(result, simd_.CreateNot(
                          in_order(divisor, simd_.CreateAdd(rest, constant(simd_.width() - 1)))));
      return;
    }
    require(result, simd_.CreateICmpEQ(apply(simd_, instruction_, type_, {last, divisor}),
                                       simd_.last_lane(result)));
    if (op() == Op::And) {
      llvm::Value* const holes = simd_.CreateAnd(divisor, simd_.CreateAdd(divisor, constant(1)));
      require(result, simd_.CreateIsNull(holes));
    }
  }

  bool is_signed() const {
    return op() == Op::SignedMin || op() == Op::SignedMax || op() == Op::SignedDiv ||
           op() == Op::SignedRem || op() == Op::SignedShiftRight;
  }

  llvm::Value* in_order(llvm::Value* low, llvm::Value* high) {
    return is_signed() ? simd_.CreateICmpSLE(low, high) : simd_.CreateICmpULE(low, high);
  }

  void require(Lanes& result, llvm::Value* condition) {
    result.guard = simd_.both(result.guard, condition);
  }

  llvm::Value* constant(std::uint64_t bits) {
    return llvm::ConstantInt::get(simd_.scalar_type(type_), bits);
  }

  Simd& simd_;
  const ir::Instruction& instruction_;
  ir::Type type_;
  llvm::ArrayRef<Lanes> operands_;
};

}  // namespace

Lanes apply_to_lanes(Simd& simd, const ir::Instruction& instruction, ir::Type result_type,
                     ir::Step step, llvm::ArrayRef<Lanes> operands) {
  return StrideEmitter{simd, instruction, result_type, operands}.emit(step);
}

}  // namespace gantry::cpu
