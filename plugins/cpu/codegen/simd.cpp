#include "codegen/simd.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace gantry::cpu {
namespace {

void limit_unrolling(llvm::Instruction& back_edge, unsigned copies) {
  llvm::LLVMContext& context = back_edge.getContext();
  llvm::MDBuilder metadata{context};
  llvm::MDNode* const count = llvm::MDNode::get(
      context,
      {metadata.createString("llvm.loop.unroll.count"),
       metadata.createConstant(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), copies))});
  llvm::MDNode* const loop = llvm::MDNode::getDistinct(context, {nullptr, count});
  loop->replaceOperandWith(0, loop);
  back_edge.setMetadata(llvm::LLVMContext::MD_loop, loop);
}

// A vector wider than a register is only aligned as a register.
llvm::Align slot_alignment(const Simd& simd, llvm::Type* type) {
  return std::min(simd.module().getDataLayout().getABITypeAlign(type), llvm::Align{64});
}

}  // namespace

llvm::Type* Simd::scalar_type(ir::Type type) {
  switch (type) {
    case ir::Type::F16: return getHalfTy();
    case ir::Type::F32: return getFloatTy();
    case ir::Type::F64: return getDoubleTy();
    default: return getIntNTy(ir::bit_width(type));
  }
}

llvm::Constant* Simd::ramp(llvm::Type* scalar, std::int64_t stride) const {
  llvm::SmallVector<llvm::Constant*, 16> lanes;
  for (unsigned lane = 0; lane < width_; ++lane) {
    lanes.push_back(llvm::ConstantInt::getSigned(scalar, lane * stride));
  }
  return llvm::ConstantVector::get(lanes);
}

llvm::Value* Simd::vector_of(const Lanes& lanes) {
  if (lanes.all != nullptr) return lanes.all;
  if (lanes.step.stride == 0) return splat(lanes.first);
  return CreateAdd(splat(lanes.first), ramp(lanes.first->getType(), lanes.step.stride));
}

llvm::Value* Simd::join(llvm::ArrayRef<llvm::Value*> vectors) {
  return vectors.size() == 1 ? vectors.front() : llvm::concatenateVectors(*this, vectors);
}

llvm::Value* Simd::settled(llvm::Value* vector) {
  llvm::Type* const type = vector->getType();
  llvm::Type* const floats =
      type->getWithNewType(type->getScalarSizeInBits() == 32 ? getFloatTy() : getDoubleTy());
  return CreateBitCast(CreateArithmeticFence(CreateBitCast(vector, floats), floats), type);
}

Lanes Simd::shifted(Lanes lanes, llvm::Value* amount) {
  if (lanes.first != nullptr) lanes.first = CreateAdd(lanes.first, amount);
  if (lanes.all != nullptr) lanes.all = CreateAdd(lanes.all, splat(amount));
  return lanes;
}

llvm::Value* Simd::pointer_at(llvm::Value* base, llvm::Value* offset) {
  if (base != nullptr) return CreatePtrAdd(base, offset);
  return CreateIntToPtr(offset, offset->getType()->getWithNewType(getPtrTy()));
}

llvm::Value* Simd::last_lane(const Lanes& strided) {
  const std::int64_t span = strided.step.stride * (width_ - 1);
  return CreateAdd(strided.first, llvm::ConstantInt::getSigned(strided.first->getType(), span));
}

std::pair<llvm::Value*, llvm::Value*> Simd::extremes(const Lanes& strided) {
  llvm::Value* const last = last_lane(strided);
  return strided.step.stride > 0 ? std::pair{strided.first, last} : std::pair{last, strided.first};
}

llvm::BasicBlock* Simd::new_block() {
  return llvm::BasicBlock::Create(getContext(), "", GetInsertBlock()->getParent());
}

void Simd::jump_into(llvm::BasicBlock* block) {
  CreateBr(block);
  SetInsertPoint(block);
}

llvm::AllocaInst* Simd::stack_slot(llvm::Type* type) {
  const InsertPointGuard restore{*this};
  llvm::BasicBlock* const block =
      slot_block_ != nullptr ? slot_block_ : &GetInsertBlock()->getParent()->getEntryBlock();
  SetInsertPoint(block, block->begin());
  return CreateAlloca(type);
}

void Simd::if_then(llvm::Value* condition, Action then_part) {
  if_else(condition, then_part, [] {});
}

void Simd::if_else(llvm::Value* condition, Action then_part, Action else_part) {
  llvm::BasicBlock* const then_block = new_block();
  llvm::BasicBlock* const else_block = new_block();
  llvm::BasicBlock* const after = new_block();
  CreateCondBr(condition, then_block, else_block);
  SetInsertPoint(then_block);
  then_part();
  CreateBr(after);
  SetInsertPoint(else_block);
  else_part();
  jump_into(after);
}

void Simd::leave_if(llvm::Value* condition, llvm::BasicBlock* destination, Action parting) {
  llvm::BasicBlock* const leaving = new_block();
  llvm::BasicBlock* const staying = new_block();
  CreateCondBr(condition, leaving, staying);
  SetInsertPoint(leaving);
  parting();
  CreateBr(destination);
  SetInsertPoint(staying);
}

Values Simd::usually(llvm::Value* condition, Producer usual, Producer rare) {
  if (condition == nullptr) return usual();
  llvm::BasicBlock* const deciding = GetInsertBlock();
  Values merged;
  Values from_rare;
  llvm::BasicBlock* usual_end = nullptr;
  llvm::BasicBlock* rare_end = nullptr;
  if_else(
      condition,
      [&] {
        merged = usual();
        usual_end = GetInsertBlock();
      },
      [&] {
        from_rare = rare();
        rare_end = GetInsertBlock();
      });
  deciding->getTerminator()->setMetadata(llvm::LLVMContext::MD_prof,
                                         llvm::MDBuilder{getContext()}.createLikelyBranchWeights());
  for (auto [value, rare_value] : llvm::zip(merged, from_rare)) {
    llvm::PHINode* const phi = CreatePHI(value->getType(), 2);
    phi->addIncoming(value, usual_end);
    phi->addIncoming(rare_value, rare_end);
    value = phi;
  }
  return merged;
}

void Simd::count(llvm::Value* begin, llvm::Value* end, std::uint64_t step, Iteration body) {
  llvm::BasicBlock* const before = GetInsertBlock();
  llvm::BasicBlock* const top = new_block();
  jump_into(top);
  llvm::PHINode* const index = CreatePHI(begin->getType(), 2);
  index->addIncoming(begin, before);
  body(index);
  llvm::Value* const next = CreateNUWAdd(index, llvm::ConstantInt::get(begin->getType(), step));
  index->addIncoming(next, GetInsertBlock());
  llvm::BasicBlock* const after = new_block();
  CreateCondBr(CreateICmpULT(next, end), top, after);
  SetInsertPoint(after);
}

void Simd::for_each_lane(Mask mask, Iteration body) {
  if (mask == nullptr) {
    count(getInt32(0), getInt32(width_), 1, body);
    // Left to itself LLVM unrolls all the lanes, which takes longer to compile and is no quicker.
    return limit_unrolling(*GetInsertBlock()->getSinglePredecessor()->getTerminator(), 8);
  }
  llvm::Value* const active = CreateZExt(mask_bits(mask), getInt64Ty());
  llvm::BasicBlock* const before = GetInsertBlock();
  llvm::BasicBlock* const top = new_block();
  jump_into(top);
  llvm::PHINode* const pending = CreatePHI(getInt64Ty(), 2);
  pending->addIncoming(active, before);
  body(CreateTrunc(CreateBinaryIntrinsic(llvm::Intrinsic::cttz, pending, getTrue()), getInt32Ty()));
  llvm::Value* const rest = CreateAnd(pending, CreateSub(pending, getInt64(1)));
  pending->addIncoming(rest, GetInsertBlock());
  llvm::BasicBlock* const after = new_block();
  CreateCondBr(CreateIsNotNull(rest), top, after);
  SetInsertPoint(after);
}

LaneArray::LaneArray(Simd& simd, llvm::Value* initial)
    : simd_(simd), type_(initial->getType()), memory_(simd, type_) {
  simd_.CreateStore(initial, memory_.address());
}

llvm::Value* LaneArray::address(llvm::Value* lane) const {
  return simd_.CreateInBoundsGEP(type_->getScalarType(), memory_.address(), lane);
}

// Volatile, or LLVM turns the load back into an extraction, which takes several instructions.
llvm::Value* LaneArray::get(llvm::Value* lane) const {
  return simd_.CreateLoad(type_->getScalarType(), address(lane), true);
}

void LaneArray::set(llvm::Value* lane, llvm::Value* value) const {
  simd_.CreateStore(value, address(lane));
}

llvm::Value* LaneArray::vector() const { return simd_.CreateLoad(type_, memory_.address()); }

Slot Slot::make(Simd& simd, ir::Type type, ir::Step step, Allocate allocate) {
  Slot slot{.scalar = simd.scalar_type(type), .step = step};
  if (step.is_varying()) {
    slot.step = {.kind = ir::Step::Kind::Varying};
  } else {
    slot.first = allocate(slot.scalar);
  }
  if (step.is_varying() || step.modulo_32) slot.all = allocate(simd.vector_type(slot.scalar));
  return slot;
}

Slot Slot::on_stack(Simd& simd, ir::Type type, ir::Step step) {
  return make(simd, type, step, [&](llvm::Type* held) {
    // Even a lane that nothing reads must not be undefined: it could end up as a divisor.
    llvm::Value* const memory = simd.stack_slot(held);
    simd.CreateStore(llvm::Constant::getNullValue(held), memory);
    return memory;
  });
}

void Slot::store(Simd& simd, const Lanes& lanes, Mask mask) const {
  if (first != nullptr) simd.CreateStore(lanes.first, first);
  if (all == nullptr) return;
  llvm::Value* vector = simd.vector_of(lanes);
  if (mask != nullptr) vector = simd.blend(mask, vector, load(simd).all);
  simd.CreateAlignedStore(vector, all, slot_alignment(simd, vector->getType()));
}

Lanes Slot::load(Simd& simd) const {
  Lanes lanes{.step = step};
  if (first != nullptr) lanes.first = simd.CreateLoad(scalar, first);
  if (all != nullptr) {
    llvm::Type* const type = simd.vector_type(scalar);
    lanes.all = simd.CreateAlignedLoad(type, all, slot_alignment(simd, type));
  }
  return lanes;
}

}  // namespace gantry::cpu
