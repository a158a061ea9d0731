#include "codegen/integers.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace gantry::cpu {
namespace {

// A double holds any 32-bit quotient exactly.
llvm::Value* quotient_by_doubles(Simd& simd, llvm::Value* dividend, llvm::Value* divisor,
                                 bool is_signed) {
  const auto widen = [&](llvm::Value* integers) {
    llvm::Type* const doubles = integers->getType()->getWithNewType(simd.getDoubleTy());
    return is_signed ? simd.CreateSIToFP(integers, doubles) : simd.CreateUIToFP(integers, doubles);
  };
  const llvm::IRBuilderBase::FastMathFlagGuard restore{simd};
  simd.clearFastMathFlags();
  llvm::Value* exact = widen(dividend);
  if (llvm::Value* const shared = llvm::getSplatValue(divisor)) {
    // Half a unit keeps a whole quotient on the right side of the reciprocal's rounding error.
    llvm::Value* const half =
        simd.CreateCopySign(llvm::ConstantFP::get(exact->getType(), 0.5), exact);
    llvm::Value* const reciprocal =
        simd.CreateFDiv(llvm::ConstantFP::get(simd.getDoubleTy(), 1), widen(shared));
    exact = simd.CreateFMul(simd.CreateFAdd(exact, half), simd.splat(reciprocal));
  } else {
    exact = simd.CreateFDiv(exact, widen(divisor));
  }
  return is_signed ? simd.CreateFPToSI(exact, dividend->getType())
                   : simd.CreateFPToUI(exact, dividend->getType());
}

// Of 64-bit vectors. Each lane of `divisor` is the same, and at least 1.
//
// With m = (2^64 - 1) / d, the high half of n * m falls short of n / d by less than 1 before it is
// cut to a whole number, so one correction is enough.
llvm::Value* unsigned_quotient_by_reciprocal(Simd& simd, llvm::Value* dividend,
                                             llvm::Value* divisor) {
  llvm::Value* const reciprocal = simd.splat(simd.CreateUDiv(simd.getInt64(UINT64_MAX), divisor));
  llvm::Value* const divisors = simd.splat(divisor);
  llvm::Value* const estimate = multiply_high(simd, dividend, reciprocal, false);
  llvm::Value* const rest = simd.CreateSub(dividend, simd.CreateMul(estimate, divisors));
  return simd.CreateAdd(estimate,
                        simd.CreateZExt(simd.CreateICmpUGE(rest, divisors), dividend->getType()));
}

llvm::Value* quotient_by_reciprocal(Simd& simd, llvm::Value* dividend, llvm::Value* divisor,
                                    bool is_signed) {
  if (!is_signed) return unsigned_quotient_by_reciprocal(simd, dividend, divisor);
  const auto size_of = [&](llvm::Value* number) {
    return simd.CreateBinaryIntrinsic(llvm::Intrinsic::abs, number, simd.getFalse());
  };
  llvm::Value* const size =
      unsigned_quotient_by_reciprocal(simd, size_of(dividend), size_of(divisor));
  return simd.CreateSelect(simd.CreateIsNeg(simd.CreateXor(dividend, simd.splat(divisor))),
                           simd.CreateNeg(size), size);
}

// Null where LLVM's own code is as good.
llvm::Value* vector_quotient(Simd& simd, llvm::Value* dividend, llvm::Value* divisor,
                             bool is_signed) {
  if (!dividend->getType()->isVectorTy()) return nullptr;
  if (dividend->getType()->getScalarSizeInBits() <= 32) {
    return llvm::isa<llvm::Constant>(divisor)
               ? nullptr
               : quotient_by_doubles(simd, dividend, divisor, is_signed);
  }
  llvm::Value* const shared = llvm::getSplatValue(divisor);
  const auto* const known = llvm::dyn_cast_or_null<llvm::ConstantInt>(shared);
  if (shared == nullptr || (known != nullptr && known->getValue().isPowerOf2())) return nullptr;
  return quotient_by_reciprocal(simd, dividend, shared, is_signed);
}

// Of 64-bit vectors, from the four products of their halves.
llvm::Value* multiply_high_by_halves(Simd& simd, llvm::Value* a, llvm::Value* b) {
  const auto low = [&](llvm::Value* word) { return simd.CreateAnd(word, UINT32_MAX); };
  const auto high = [&](llvm::Value* word) { return simd.CreateLShr(word, 32); };
  llvm::Value* const middle =
      simd.CreateAdd(simd.CreateMul(high(a), low(b)), high(simd.CreateMul(low(a), low(b))));
  llvm::Value* const other_middle = simd.CreateAdd(simd.CreateMul(low(a), high(b)), low(middle));
  return simd.CreateAdd(simd.CreateAdd(simd.CreateMul(high(a), high(b)), high(middle)),
                        high(other_middle));
}

}  // namespace

llvm::Value* divide(Simd& simd, ir::Op op, llvm::Value* dividend, llvm::Value* divisor) {
  const bool is_signed = op == ir::Op::SignedDiv || op == ir::Op::SignedRem;
  const bool wants_quotient = op == ir::Op::SignedDiv || op == ir::Op::UnsignedDiv;
  if (llvm::Value* const quotient = vector_quotient(simd, dividend, divisor, is_signed)) {
    return wants_quotient ? quotient : simd.CreateSub(dividend, simd.CreateMul(quotient, divisor));
  }
  using Code = llvm::Instruction;
  const Code::BinaryOps code = is_signed ? (wants_quotient ? Code::SDiv : Code::SRem)
                                         : (wants_quotient ? Code::UDiv : Code::URem);
  return simd.CreateBinOp(code, dividend, divisor);
}

llvm::Value* multiply_high(Simd& simd, llvm::Value* a, llvm::Value* b, bool is_signed) {
  const unsigned bits = a->getType()->getScalarSizeInBits();
  if (bits == 64 && a->getType()->isVectorTy()) {
    llvm::Value* const product = multiply_high_by_halves(simd, a, b);
    if (!is_signed) return product;
    // Read as unsigned, a negative factor is 2^64 too large.
    const auto excess = [&](llvm::Value* x, llvm::Value* y) {
      return simd.CreateAnd(simd.CreateAShr(x, 63), y);
    };
    return simd.CreateSub(product, simd.CreateAdd(excess(a, b), excess(b, a)));
  }
  llvm::Type* const wide = a->getType()->getWithNewBitWidth(2 * bits);
  llvm::Value* const product = simd.CreateMul(simd.CreateIntCast(a, wide, is_signed),
                                              simd.CreateIntCast(b, wide, is_signed));
  return simd.CreateTrunc(simd.CreateLShr(product, bits), a->getType());
}

}  // namespace gantry::cpu
