#include "codegen/atomics.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

namespace gantry::cpu {
namespace {

using Update = llvm::AtomicRMWInst;

constexpr auto kRelaxed = llvm::AtomicOrdering::Monotonic;

Update::BinOp update_of(ir::AtomicOp op) {
  switch (op) {
    case ir::AtomicOp::Add: return Update::Add;
    case ir::AtomicOp::Sub: return Update::Sub;
    case ir::AtomicOp::And: return Update::And;
    case ir::AtomicOp::Or: return Update::Or;
    case ir::AtomicOp::Xor: return Update::Xor;
    case ir::AtomicOp::SignedMin: return Update::Min;
    case ir::AtomicOp::SignedMax: return Update::Max;
    case ir::AtomicOp::UnsignedMin: return Update::UMin;
    case ir::AtomicOp::UnsignedMax: return Update::UMax;
    default: return Update::Xchg;
  }
}

// The operand that changes nothing.
llvm::APInt identity_of(Update::BinOp update, unsigned bits) {
  switch (update) {
    case Update::And:
    case Update::UMin: return llvm::APInt::getAllOnes(bits);
    case Update::Min: return llvm::APInt::getSignedMaxValue(bits);
    case Update::Max: return llvm::APInt::getSignedMinValue(bits);
    default: return llvm::APInt::getZero(bits);
  }
}

// `expected` is null except to compare and exchange.
llvm::Value* update_one(Simd& simd, const Atomic& atomic, llvm::Value* pointer,
                        llvm::Value* expected, llvm::Value* value) {
  const bool is_real = value->getType()->isFloatingPointTy();
  const Update::BinOp update = is_real ? Update::FAdd : update_of(atomic.op);
  if (atomic.is_local) {
    llvm::Value* const old = simd.CreateLoad(value->getType(), pointer);
    llvm::Value* updated = llvm::buildAtomicRMWValue(update, simd, old, value);
    if (expected != nullptr)
      updated = simd.CreateSelect(simd.CreateICmpEQ(old, expected), value, old);
    simd.CreateStore(updated, pointer);
    return old;
  }
  if (expected == nullptr) return simd.CreateAtomicRMW(update, pointer, value, {}, kRelaxed);
  return simd.CreateExtractValue(
      simd.CreateAtomicCmpXchg(pointer, expected, value, {}, kRelaxed, kRelaxed), 0);
}

// Lanes that all update one place combine their operands first, and make one update between them.
llvm::Value* update_together(Simd& simd, const Atomic& atomic, llvm::Value* vector) {
  const Update::BinOp update = update_of(atomic.op);
  const Update::BinOp combine = update == Update::Sub ? Update::Add : update;
  llvm::Type* const scalar = vector->getType()->getScalarType();
  llvm::Value* const identity = simd.getInt(identity_of(combine, scalar->getScalarSizeInBits()));

  const Lanes& value = atomic.operands.back();
  const LaneArray operands{simd, vector};
  const LaneArray earlier{simd, simd.splat(identity)};
  llvm::Value* const total = simd.stack_slot(scalar);
  simd.CreateStore(identity, total);
  simd.for_each_lane(atomic.mask, [&](llvm::Value* lane) {
    llvm::Value* const so_far = simd.CreateLoad(scalar, total);
    earlier.set(lane, so_far);
    simd.CreateStore(
        llvm::buildAtomicRMWValue(combine, simd, so_far,
                                  value.step.is_uniform() ? value.first : operands.get(lane)),
        total);
  });

  llvm::Value* const pointer = simd.pointer_at(atomic.address.base, atomic.address.offset.first);
  llvm::Value* const old =
      update_one(simd, atomic, pointer, nullptr, simd.CreateLoad(scalar, total));
  return llvm::buildAtomicRMWValue(update, simd, simd.splat(old), earlier.vector());
}

}  // namespace

llvm::Value* emit_atomic(Simd& simd, const Atomic& atomic) {
  const bool compares = atomic.op == ir::AtomicOp::CompareExchange;
  if (simd.width() == 1) {
    llvm::Value* const pointer = simd.pointer_at(atomic.address.base, atomic.address.offset.first);
    llvm::Value* const expected = compares ? atomic.operands.front().first : nullptr;
    return update_one(simd, atomic, pointer, expected, atomic.operands.back().first);
  }
  llvm::Value* const vector = simd.vector_of(atomic.operands.back());
  if (atomic.address.offset.step.is_uniform() && update_of(atomic.op) != Update::Xchg &&
      vector->getType()->isIntOrIntVectorTy()) {
    return update_together(simd, atomic, vector);
  }

  const auto by_lane = [&](const Lanes& lanes) {
    return [&lanes, array = LaneArray{simd, simd.vector_of(lanes)}](llvm::Value* lane) {
      return lanes.step.is_uniform() ? lanes.first : array.get(lane);
    };
  };
  Lanes offsets = atomic.address.offset;
  if (atomic.address.fits_32_bits && !offsets.step.is_uniform()) {
    offsets = Lanes::varying(
        simd.CreateTrunc(simd.vector_of(offsets), simd.vector_type(simd.getInt32Ty())));
  }
  const auto offset = by_lane(offsets);
  const auto expected = by_lane(atomic.operands.front());
  const auto value = by_lane(atomic.operands.back());
  const LaneArray old{simd, llvm::Constant::getNullValue(vector->getType())};
  simd.for_each_lane(atomic.mask, [&](llvm::Value* lane) {
    llvm::Value* const pointer = simd.pointer_at(atomic.address.base, offset(lane));
    old.set(lane,
            update_one(simd, atomic, pointer, compares ? expected(lane) : nullptr, value(lane)));
  });
  return old.vector();
}

}  // namespace gantry::cpu
