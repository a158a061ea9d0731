#include "codegen/float_to_integer.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <cmath>

#include "codegen/width.hpp"

namespace gantry::cpu {
namespace {

class Saturation {
 public:
  Saturation(Simd& simd, llvm::Value* value, llvm::Type* type, bool is_signed)
      : simd_(simd),
        value_(value),
        type_(type),
        bits_(type->getScalarSizeInBits()),
        is_signed_(is_signed),
        limit_(std::ldexp(1.0, static_cast<int>(is_signed ? bits_ - 1 : bits_))) {}

  llvm::Value* emit() {
    llvm::Value* const result = suits_x86() ? with_x86() : portably();
    if (!is_signed_) return result;
    return simd_.CreateSelect(simd_.CreateFCmpORD(value_, value_), result,
                              llvm::ConstantInt::get(type_, 0));
  }

 private:
  llvm::Value* number(double real) const { return llvm::ConstantFP::get(value_->getType(), real); }
  unsigned register_lanes() const { return register_width(simd_.target()); }

  llvm::Value* highest_if_too_large(llvm::Value* converted) const {
    const llvm::APInt highest =
        is_signed_ ? llvm::APInt::getSignedMaxValue(bits_) : llvm::APInt::getMaxValue(bits_);
    return simd_.CreateSelect(simd_.CreateFCmpOGE(value_, number(limit_)),
                              llvm::ConstantInt::get(type_, highest), converted);
  }

  // NaN passes.
  llvm::Value* at_most_highest(llvm::Value* x) const {
    return simd_.CreateSelect(simd_.CreateFCmpOLT(number(limit_ - 1), x), number(limit_ - 1), x);
  }

  // Here and in `with_x86`, NaN gives the lowest integer.
  llvm::Value* portably() const {
    llvm::Value* const low = number(is_signed_ ? -limit_ : 0);
    llvm::Value* const raised = simd_.CreateSelect(simd_.CreateFCmpOGT(value_, low), value_, low);
    if (bits_ < 32) {
      return simd_.CreateTrunc(
          simd_.CreateFPToSI(at_most_highest(raised), type_->getWithNewBitWidth(32)), type_);
    }
    return highest_if_too_large(is_signed_ ? simd_.CreateFPToSI(raised, type_)
                                           : simd_.CreateFPToUI(raised, type_));
  }

  bool suits_x86() const {
    return simd_.target().architecture != Architecture::Arm && value_->getType()->isVectorTy() &&
           value_->getType()->getScalarType()->isFloatTy() &&
           simd_.width() % register_lanes() == 0 && (bits_ < 32 || (bits_ == 32 && is_signed_));
  }

  // Its instructions give INT_MIN for all that is out of range, and can round as `rint` does.
  llvm::Value* with_x86() {
    const auto* const call = llvm::dyn_cast<llvm::IntrinsicInst>(value_);
    const bool rounds = call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::rint;
    if (rounds) value_ = call->getArgOperand(0);
    if (bits_ == 32) return highest_if_too_large(convert_registers(value_, rounds));
    llvm::Value* const wide = convert_registers(at_most_highest(value_), rounds);
    llvm::Value* const lowest =
        llvm::ConstantInt::getSigned(wide->getType(), is_signed_ ? -(1 << (bits_ - 1)) : 0);
    return simd_.CreateTrunc(simd_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, wide, lowest),
                             type_);
  }

  llvm::Value* convert_registers(llvm::Value* x, bool rounds) const {
    Values pieces;
    for (unsigned lane = 0; lane < simd_.width(); lane += register_lanes()) {
      pieces.push_back(convert_register(
          simd_.CreateShuffleVector(x, llvm::createSequentialMask(lane, register_lanes(), 0)),
          rounds));
    }
    return simd_.join(pieces);
  }

  llvm::Value* convert_register(llvm::Value* x, bool rounds) const {
    using namespace llvm::Intrinsic;
    if (register_lanes() == 4) {
      return simd_.CreateIntrinsic(rounds ? x86_sse2_cvtps2dq : x86_sse2_cvttps2dq, {}, {x});
    }
    if (register_lanes() == 8) {
      return simd_.CreateIntrinsic(rounds ? x86_avx_cvt_ps2dq_256 : x86_avx_cvtt_ps2dq_256, {},
                                   {x});
    }
    llvm::Value* const unused =
        llvm::PoisonValue::get(x->getType()->getWithNewType(simd_.getInt32Ty()));
    llvm::Value* const all_lanes = simd_.getInt16(0xffff);
    llvm::Value* const current_rounding = simd_.getInt32(4);
    return simd_.CreateIntrinsic(
        rounds ? x86_avx512_mask_cvtps2dq_512 : x86_avx512_mask_cvttps2dq_512, {},
        {x, unused, all_lanes, current_rounding});
  }

  Simd& simd_;
  llvm::Value* value_;
  llvm::Type* type_;
  unsigned bits_;
  bool is_signed_;
  double limit_;  // The least that is too large.
};

}  // namespace

llvm::Value* saturate_to_integer(Simd& simd, llvm::Value* value, llvm::Type* type, bool is_signed) {
  if (value->getType()->getScalarType()->isHalfTy()) {
    value = simd.CreateFPExt(value, value->getType()->getWithNewType(simd.getFloatTy()));
  }
  return Saturation{simd, value, type, is_signed}.emit();
}

bool converts_from_float(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst, llvm::IntrinsicInst>(instruction) &&
         instruction.getType()->isIntOrIntVectorTy() &&
         instruction.getOperand(0)->getType()->isFPOrFPVectorTy();
}

}  // namespace gantry::cpu
