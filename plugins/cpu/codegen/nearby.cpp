#include "codegen/nearby.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>

#include <bit>

#include "codegen/float_to_integer.hpp"
#include "codegen/width.hpp"
#include "codegen/window.hpp"

namespace gantry::cpu {
namespace {

constexpr unsigned kMostNearbyScalars = 4;

// Whether the number may come from a float, within a few steps. Other indices, such as those of
// tables and links, are seldom in order, and would only pay for the test.
bool comes_from_float(const llvm::Value* number) {
  constexpr std::size_t kMostSteps = 32;
  llvm::SmallSetVector<const llvm::Value*, kMostSteps> sources;
  sources.insert(number);
  for (std::size_t i = 0; i < std::min(sources.size(), kMostSteps); ++i) {
    const auto* const made = llvm::dyn_cast<llvm::Instruction>(sources[i]);
    if (made == nullptr) continue;
    if (converts_from_float(*made)) return true;
    if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::SelectInst, llvm::MinMaxIntrinsic,
                   llvm::ShuffleVectorInst>(made)) {
      continue;
    }
    for (const llvm::Value* operand : made->operands()) {
      const llvm::Type* const type = operand->getType();
      const bool is_number = type->isVectorTy() && type->getScalarSizeInBits() > 1;
      if (is_number && llvm::isa<llvm::Instruction>(operand)) sources.insert(operand);
    }
  }
  return false;
}

// `varying * scale + shared`, in 32 bits.
struct Affine {
  llvm::Value* varying;
  std::uint32_t scale;
  llvm::Value* shared;
};

// Takes off what all lanes have in common, which their distances do not depend on.
Affine peel(Simd& simd, llvm::Value* value) {
  using namespace llvm::PatternMatch;
  llvm::Type* const word = simd.getInt32Ty();
  llvm::Value* inner = nullptr;
  llvm::Value* other = nullptr;
  const llvm::APInt* constant = nullptr;
  const auto scaled = [&](std::uint32_t factor) {
    const Affine part = peel(simd, inner);
    return Affine{part.varying, part.scale * factor,
                  simd.CreateMul(part.shared, simd.getInt32(factor))};
  };
  if (match(value, m_CombineOr(m_Trunc(m_Value(inner)), m_ZExtOrSExt(m_Value(inner)))) &&
      inner->getType()->getScalarSizeInBits() >= 32) {
    return peel(simd, inner);
  }
  if (match(value, m_c_Mul(m_Value(inner), m_APInt(constant)))) {
    return scaled(constant->getLoBits(32).getZExtValue());
  }
  if (match(value, m_Shl(m_Value(inner), m_APInt(constant))) && constant->ult(32)) {
    return scaled(1U << constant->getZExtValue());
  }
  if (match(value, m_Add(m_Value(inner), m_Value(other)))) {
    if (llvm::getSplatValue(inner) != nullptr) std::swap(inner, other);
    if (llvm::Value* const addend = llvm::getSplatValue(other)) {
      Affine sum = peel(simd, inner);
      sum.shared = simd.CreateAdd(sum.shared, simd.CreateTrunc(addend, word));
      return sum;
    }
  }
  return {simd.CreateTrunc(value, simd.vector_type(word)), 1, simd.getInt32(0)};
}

// The same offsets, with a scale of `size` if they show one.
Affine in_scalars_if_possible(Simd& simd, llvm::Value* offsets, unsigned size) {
  llvm::Type* const index = offsets->getType()->getScalarType();
  if (index->isIntegerTy(32)) {
    if (const Affine peeled = peel(simd, offsets); peeled.scale == size) return peeled;
  }
  return {offsets, 1, llvm::ConstantInt::get(index, 0)};
}

}  // namespace

bool NearbyLoad::suits(const Simd& simd, const Scatter& scatter) {
  const Target& target = simd.target();
  return (target.isa == Isa::Avx2 || target.isa == Isa::Avx512) &&
         simd.width() % register_width(target) == 0 && scatter.base != nullptr &&
         scatter.is_aligned && scatter.scalar->getScalarSizeInBits() <= 32 &&
         scatter.count <= kMostNearbyScalars && comes_from_float(scatter.offsets);
}

NearbyLoad::NearbyLoad(Simd& simd, const Scatter& scatter)
    : simd_(simd),
      scatter_(scatter),
      lanes_(register_width(simd.target())),
      size_(scatter.scalar->getScalarSizeInBits() / 8) {
  const unsigned bytes = 2 * lanes_ * size_;
  const auto [varying, scale, shared] = in_scalars_if_possible(simd, scatter.offsets, size_);
  llvm::Value* const places = scatter.fill_inactive(simd, varying);
  for (unsigned lane = 0; lane < simd.width(); lane += lanes_) {
    llvm::Value* const part =
        simd.settled(simd.CreateShuffleVector(places, llvm::createSequentialMask(lane, lanes_, 0)));
    llvm::Value* const first = simd.CreateExtractElement(part, std::uint64_t{0});
    llvm::Value* const distances = simd.CreateSub(part, simd.CreateVectorSplat(lanes_, first));
    llvm::Value* const are_far = simd.CreateICmpUGT(
        distances,
        llvm::ConstantInt::get(part->getType(), (bytes - scatter.count * size_) / scale));
    llvm::Value* const start = simd.pointer_at(
        scatter.base,
        simd.CreateAdd(simd.CreateMul(first, llvm::ConstantInt::get(first->getType(), scale)),
                       shared));
    // What is loaded may pass the buffer's end, but not that of the first lane's page.
    llvm::Value* const is_in_page = simd.CreateICmpULE(
        simd.CreateAnd(simd.CreatePtrToInt(start, simd.getInt64Ty()), kPageBytes - 1),
        simd.getInt64(kPageBytes - bytes));
    applies_ = simd.both(applies_,
                         simd.CreateAnd(simd.CreateNot(simd.CreateOrReduce(are_far)), is_in_page));
    llvm::Value* const narrow =
        simd.CreateTrunc(distances, part->getType()->getWithNewBitWidth(32));
    pieces_.push_back({start, simd.CreateLShr(narrow, std::countr_zero(size_ / scale))});
  }
}

Values NearbyLoad::load() const {
  llvm::SmallVector<Values, kMostNearbyScalars> parts(scatter_.count);
  for (const Piece& piece : pieces_) {
    prefetch(simd_, simd_.CreatePtrAdd(piece.start, simd_.getInt64(kReadAheadBytes)), 1);
    const Values table = load_table(piece);
    for (const auto [n, part] : llvm::enumerate(parts)) {
      llvm::Value* const step = llvm::ConstantInt::get(piece.distances->getType(), n);
      part.push_back(pick(table, simd_.CreateAdd(piece.distances, step)));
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

// One register of shorts, which AVX-512 can permute; or else two, with 32 bits for each scalar.
Values NearbyLoad::load_table(const Piece& piece) const {
  const unsigned count = size_ == 2 && simd_.target().isa == Isa::Avx512 ? 1 : 2;
  llvm::Type* const type =
      llvm::FixedVectorType::get(simd_.getIntNTy(8 * size_), 2 * lanes_ / count);
  Values table;
  for (unsigned i = 0; i < count; ++i) {
    llvm::Value* const loaded = simd_.CreateFreeze(simd_.CreateAlignedLoad(
        type, simd_.CreateGEP(type, piece.start, simd_.getInt64(i)), llvm::Align{}));
    table.push_back(count == 1 ? loaded : simd_.CreateZExt(loaded, type->getWithNewBitWidth(32)));
  }
  return table;
}

// Each lane's scalar is in the low bits of its 32.
llvm::Value* NearbyLoad::pick(const Values& table, llvm::Value* indices) const {
  llvm::Value* const low = table.front();
  llvm::Value* const high = table.back();
  if (table.size() == 1) {
    return simd_.CreateBitCast(
        simd_.CreateIntrinsic(llvm::Intrinsic::x86_avx512_permvar_hi_512, {},
                              {low, simd_.CreateBitCast(indices, low->getType())}),
        indices->getType());
  }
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
