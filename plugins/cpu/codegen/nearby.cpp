#include "codegen/nearby.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>

#include <bit>

#include "codegen/width.hpp"
#include "codegen/window.hpp"

namespace gantry::cpu {
namespace {

constexpr unsigned kMostNearbyScalars = 4;

// Whether the number may come from a float, within a few steps. Other indices, such as those of
// tables and links, are seldom in order, and would only pay for the test.
bool comes_from_float(const llvm::Value* value, unsigned steps = 12) {
  const auto* const made = llvm::dyn_cast<llvm::Instruction>(value);
  if (made == nullptr || steps == 0 || !made->getType()->isVectorTy()) return false;
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(made)) return true;
  if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::SelectInst, llvm::MinMaxIntrinsic>(
          made)) {
    return false;
  }
  return llvm::any_of(made->operands(), [&](const llvm::Value* operand) {
    return operand->getType() != llvm::CmpInst::makeCmpResultType(made->getType()) &&
           comes_from_float(operand, steps - 1);
  });
}

}  // namespace

bool NearbyLoad::suits(const Simd& simd, const Scatter& scatter) {
  const Target& target = simd.target();
  return (target.isa == Isa::Avx2 || target.isa == Isa::Avx512) &&
         simd.width() % register_width(target) == 0 && scatter.base != nullptr &&
         scatter.is_aligned && scatter.scalar->getScalarSizeInBits() <= 32 &&
         scatter.count <= kMostNearbyScalars && comes_from_float(scatter.offsets);
}

NearbyLoad::NearbyLoad(Simd& simd, const Scatter& scatter, llvm::Value* offsets)
    : simd_(simd),
      scatter_(scatter),
      lanes_(register_width(simd.target())),
      size_(scatter.scalar->getScalarSizeInBits() / 8) {
  constexpr unsigned kPageBytes = 4096;
  const unsigned bytes = 2 * lanes_ * size_;
  for (unsigned lane = 0; lane < simd.width(); lane += lanes_) {
    llvm::Value* const part = simd.settled(
        simd.CreateShuffleVector(offsets, llvm::createSequentialMask(lane, lanes_, 0)));
    llvm::Value* const first = simd.CreateExtractElement(part, std::uint64_t{0});
    llvm::Value* const distances = simd.CreateSub(part, simd.CreateVectorSplat(lanes_, first));
    llvm::Value* const are_far = simd.CreateICmpUGT(
        distances, llvm::ConstantInt::get(part->getType(), bytes - scatter.count * size_));
    llvm::Value* const start = simd.pointer_at(scatter.base, first);
    // What is loaded may pass the buffer's end, but not that of the first lane's page.
    llvm::Value* const is_in_page = simd.CreateICmpULE(
        simd.CreateAnd(simd.CreatePtrToInt(start, simd.getInt64Ty()), kPageBytes - 1),
        simd.getInt64(kPageBytes - bytes));
    applies_ = simd.both(applies_,
                         simd.CreateAnd(simd.CreateNot(simd.CreateOrReduce(are_far)), is_in_page));
    pieces_.push_back(
        {start, simd.CreateTrunc(distances, part->getType()->getWithNewBitWidth(32))});
  }
}

Values NearbyLoad::load() const {
  llvm::SmallVector<Values, kMostNearbyScalars> parts(scatter_.count);
  for (const Piece& piece : pieces_) {
    prefetch(simd_, simd_.CreatePtrAdd(piece.start, simd_.getInt64(kReadAheadBytes)), 1);
    llvm::Value* const low = load_half(piece, 0);
    llvm::Value* const high = load_half(piece, 1);
    llvm::Value* const indices = simd_.CreateLShr(piece.distances, std::countr_zero(size_));
    for (const auto [n, part] : llvm::enumerate(parts)) {
      part.push_back(
          pick(low, high, simd_.CreateAdd(indices, llvm::ConstantInt::get(indices->getType(), n))));
    }
  }
  Values vectors;
  for (const Values& part : parts) {
    llvm::Value* const bits =
        simd_.CreateTrunc(simd_.join(part), simd_.vector_type(simd_.getIntNTy(8 * size_)));
    vectors.push_back(simd_.CreateBitCast(bits, simd_.vector_type(scatter_.scalar)));
  }
  return vectors;
}

// Each scalar gets a lane of 32 bits.
llvm::Value* NearbyLoad::load_half(const Piece& piece, unsigned half) const {
  llvm::Type* const type = llvm::FixedVectorType::get(simd_.getIntNTy(8 * size_), lanes_);
  llvm::Value* const loaded = simd_.CreateAlignedLoad(
      type, simd_.CreateGEP(type, piece.start, simd_.getInt64(half)), llvm::Align{});
  return simd_.CreateZExt(simd_.CreateFreeze(loaded), type->getWithNewBitWidth(32));
}

llvm::Value* NearbyLoad::pick(llvm::Value* low, llvm::Value* high, llvm::Value* indices) const {
  if (simd_.target().isa == Isa::Avx512) {
    return simd_.CreateIntrinsic(llvm::Intrinsic::x86_avx512_vpermi2var_d_512, {},
                                 {low, indices, high});
  }
  const auto from = [&](llvm::Value* half) {
    return simd_.CreateIntrinsic(llvm::Intrinsic::x86_avx2_permd, {}, {half, indices});
  };
  return simd_.CreateSelect(
      simd_.CreateICmpSLT(indices, llvm::ConstantInt::get(indices->getType(), lanes_)), from(low),
      from(high));
}

}  // namespace gantry::cpu
