#include "codegen/scatter.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include <bit>

#include "codegen/interleave.hpp"
#include "codegen/nearby.hpp"
#include "codegen/window.hpp"

namespace gantry::cpu {
namespace {

// The lanes' scalars side by side on the stack, where shuffles can get at them.
class Staging {
 public:
  Staging(Simd& simd, const Scatter& scatter)
      : simd_(simd),
        scatter_(scatter),
        lane_bytes_(scatter.count * scatter.scalar->getScalarSizeInBits() / 8),
        memory_(simd,
                llvm::ArrayType::get(scatter.scalar, std::uint64_t{scatter.count} * simd.width())),
        window_{.scalar = scatter.scalar, .pitch = scatter.count, .count = scatter.count} {}

  Values load() const { return window_.load(simd_, memory_.address()); }
  void store(llvm::ArrayRef<llvm::Value*> vectors) const {
    window_.store(simd_, memory_.address(), vectors);
  }

  void copy_lanes(bool to_memory) const {
    const LaneArray offsets{simd_, scatter_.offsets};
    simd_.for_each_lane(scatter_.mask, [&](llvm::Value* lane) {
      llvm::Value* from = simd_.pointer_at(scatter_.base, offsets.get(lane));
      llvm::Value* to = simd_.CreatePtrAdd(memory_.address(),
                                           simd_.CreateNSWMul(lane, simd_.getInt32(lane_bytes_)));
      if (to_memory) std::swap(from, to);
      simd_.CreateMemCpy(to, {}, from, {}, lane_bytes_, scatter_.is_volatile);
    });
  }

 private:
  Simd& simd_;
  const Scatter& scatter_;
  unsigned lane_bytes_;
  Temporary memory_;
  Window window_;
};

Values lane_pointers(Simd& simd, const Scatter& scatter) {
  llvm::Value* const offsets = scatter.fill_inactive(simd, scatter.offsets);
  Values pointers;
  if (const auto* known = llvm::dyn_cast<llvm::Constant>(offsets)) {
    for (unsigned lane = 0; lane < simd.width(); ++lane) {
      pointers.push_back(simd.pointer_at(scatter.base, known->getAggregateElement(lane)));
    }
    return pointers;
  }
  const LaneArray array{simd, offsets};
  for (unsigned lane = 0; lane < simd.width(); ++lane) {
    pointers.push_back(simd.pointer_at(scatter.base, array.get(simd.getInt32(lane))));
  }
  return pointers;
}

// Loads `length` scalars at once from each pointer, and gives them all in one vector.
llvm::Value* load_pieces(Simd& simd, const Values& pointers, std::uint64_t skip, llvm::Type* scalar,
                         unsigned length) {
  const unsigned bits = length * scalar->getScalarSizeInBits();
  llvm::Type* const piece = bits <= 64 ? static_cast<llvm::Type*>(simd.getIntNTy(bits))
                                       : llvm::FixedVectorType::get(scalar, length);
  Values pieces;
  for (llvm::Value* pointer : pointers) {
    pieces.push_back(simd.CreateAlignedLoad(piece, simd.CreatePtrAdd(pointer, simd.getInt64(skip)),
                                            llvm::Align{}));
  }
  if (piece->isVectorTy()) return simd.join(pieces);
  llvm::Value* words = llvm::PoisonValue::get(simd.vector_type(piece));
  for (unsigned lane = 0; lane < simd.width(); ++lane) {
    words = simd.CreateInsertElement(words, pieces[lane], lane);
  }
  return simd.CreateBitCast(words, llvm::FixedVectorType::get(scalar, length * simd.width()));
}

// Lanes that each walk a short row take the lines of one block in an order which the processor's
// prefetcher cannot follow.
void read_rows_ahead(Simd& simd, const Values& pointers, unsigned bytes) {
  if (bytes < kLineBytes || pointers.size() == 1) return;
  llvm::Value* const span = simd.CreatePtrDiff(simd.getInt8Ty(), pointers.back(), pointers.front());
  simd.if_then(simd.CreateICmpULT(span, simd.getInt64(kReadAheadBytes)), [&] {
    for (llvm::Value* pointer : pointers) {
      prefetch(simd, simd.CreatePtrAdd(pointer, simd.getInt64(kReadAheadBytes)), bytes);
    }
  });
}

// Whether a lane's scalars are in one word that the processor can gather.
bool is_one_instruction(const Simd& simd, const Scatter& scatter) {
  const unsigned size = scatter.scalar->getScalarSizeInBits() / 8;
  const bool fits_word = size >= 4 || (scatter.is_aligned && scatter.base != nullptr);
  return scatter.count == 1 && fits_word && !scatter.is_volatile && simd.target().isa >= Isa::Avx2;
}

llvm::Value* gather_words(Simd& simd, llvm::Type* word, llvm::Value* pointers, Mask mask) {
  llvm::Type* const type = simd.vector_type(word);
  return simd.CreateMaskedGather(type, pointers, llvm::Align{}, simd.mask_vector(mask),
                                 llvm::Constant::getNullValue(type));
}

// A byte or a short is cut out of the aligned word that holds it, which cannot be in another page.
Values gather(Simd& simd, const Scatter& scatter) {
  const unsigned bits = scatter.scalar->getScalarSizeInBits();
  if (bits >= 32) {
    return {gather_words(simd, scatter.scalar, simd.pointer_at(scatter.base, scatter.offsets),
                         scatter.mask)};
  }
  llvm::Type* const index = scatter.offsets->getType();
  llvm::Value* const excess =
      simd.CreateAnd(simd.CreatePtrToInt(scatter.base, simd.getInt64Ty()), 3);
  llvm::Value* const base = simd.CreatePtrAdd(scatter.base, simd.CreateNeg(excess));
  llvm::Value* const offsets =
      simd.CreateAdd(scatter.offsets, simd.splat(simd.CreateTrunc(excess, index->getScalarType())));
  llvm::Value* const words = gather_words(
      simd, simd.getInt32Ty(),
      simd.pointer_at(base, simd.CreateAnd(offsets, llvm::ConstantInt::getSigned(index, -4))),
      scatter.mask);
  llvm::Value* const skipped =
      simd.CreateShl(simd.CreateAnd(simd.CreateTrunc(offsets, words->getType()), 3), 3);
  llvm::Value* const wanted =
      simd.CreateTrunc(simd.CreateLShr(words, skipped), words->getType()->getWithNewBitWidth(bits));
  return {simd.CreateBitCast(wanted, simd.vector_type(scatter.scalar))};
}

Values load_from_anywhere(Simd& simd, const Scatter& scatter) {
  const unsigned longest_piece = std::max(32U, simd.target().vector_bytes());
  llvm::Type* const scalar = scatter.scalar;
  const unsigned count = scatter.count;
  const unsigned size = scalar->getScalarSizeInBits() / 8;
  // Offsets that are constants fold into the instructions of plain loads, which beats a gather.
  if (is_one_instruction(simd, scatter) && !llvm::isa<llvm::Constant>(scatter.offsets))
    return gather(simd, scatter);
  const Values pointers = lane_pointers(simd, scatter);
  if (scatter.is_in_buffer) read_rows_ahead(simd, pointers, count * size);
  Values vectors;
  while (vectors.size() < count) {
    const unsigned length =
        std::min<unsigned>(std::bit_floor(count - vectors.size()), longest_piece / size);
    llvm::Value* const whole = load_pieces(simd, pointers, vectors.size() * size, scalar, length);
    vectors.append(deinterleave(simd, whole, length));
  }
  return vectors;
}

}  // namespace

llvm::Value* Scatter::fill_inactive(Simd& simd, llvm::Value* vector) const {
  if (mask == nullptr) return vector;
  llvm::Value* const active =
      simd.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, simd.mask_bits(mask), simd.getTrue());
  return simd.CreateSelect(mask, vector, simd.splat(simd.CreateExtractElement(vector, active)));
}

Values Scatter::load(Simd& simd) const {
  const auto from_anywhere = [&] { return load_from_anywhere(simd, *this); };
  if (!NearbyLoad::suits(simd, *this)) return from_anywhere();
  const NearbyLoad nearby{simd, *this};
  return simd.usually(nearby.applies(), [&] { return nearby.load(); }, from_anywhere);
}

Values Scatter::load_compactly(Simd& simd) const {
  if (is_one_instruction(simd, *this)) return gather(simd, *this);
  const Staging staging{simd, *this};
  if (mask != nullptr) {
    staging.store(Values(count, llvm::Constant::getNullValue(simd.vector_type(scalar))));
  }
  staging.copy_lanes(false);
  return staging.load();
}

// No processor's scatter instruction beats these.
void Scatter::store(Simd& simd, llvm::ArrayRef<llvm::Value*> vectors) const {
  const bool fills_registers =
      count * scalar->getScalarSizeInBits() >= 8 * simd.target().vector_bytes();
  if (fills_registers && mask == nullptr && !is_volatile && llvm::isa<llvm::Constant>(offsets)) {
    llvm::Value* const whole = interleave(simd, vectors);
    for (unsigned first = 0; llvm::Value* const pointer : lane_pointers(simd, *this)) {
      simd.CreateAlignedStore(
          simd.CreateShuffleVector(whole, llvm::createSequentialMask(first, count, 0)), pointer,
          llvm::Align{});
      first += count;
    }
    return;
  }
  const Staging staging{simd, *this};
  staging.store(vectors);
  staging.copy_lanes(true);
}

}  // namespace gantry::cpu
