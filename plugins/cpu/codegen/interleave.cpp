#include "codegen/interleave.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include <bit>

namespace gantry::cpu {
namespace {

// Shuffles of two vectors are cheap only within blocks: of 16 bytes, or with AVX-512 of a register.
// LLVM does not find them by itself, so whole blocks are dealt out first, and each block is then
// transposed on its own. Each shuffle is settled, or LLVM would merge them and then do them badly.
class BlockShuffles {
 public:
  BlockShuffles(Simd& simd, llvm::Type* type, unsigned count)
      : simd_(simd),
        count_(count),
        bits_(type->getScalarSizeInBits()),
        block_(has_wide_blocks() ? std::min(512 / bits_, simd.width()) : 128 / bits_) {}

  bool are_better() const {
    return count_ >= (has_wide_blocks() ? 8 : 2) && std::has_single_bit(count_) && bits_ >= 32 &&
           block_ > 1 && simd_.width() % block_ == 0;
  }

  Values deinterleave(llvm::Value* whole) const {
    Values dealt;
    for (unsigned n = 0; n < count_; ++n) {
      const auto source = [&](unsigned block, unsigned i) {
        return (block * count_ + n) * block_ + i;
      };
      dealt.push_back(
          simd_.settled(simd_.CreateShuffleVector(whole, picks(simd_.width(), source))));
    }
    return unzip(dealt);
  }

  llvm::Value* interleave(const Values& vectors) const {
    return simd_.CreateShuffleVector(
        simd_.join(zip(vectors)), picks(count_ * simd_.width(), [&](unsigned block, unsigned i) {
          return block % count_ * simd_.width() + block / count_ * block_ + i;
        }));
  }

 private:
  bool has_wide_blocks() const { return simd_.target().isa == Isa::Avx512; }

  llvm::SmallVector<int, 64> picks(unsigned size,
                                   llvm::function_ref<unsigned(unsigned, unsigned)> source) const {
    llvm::SmallVector<int, 64> result;
    for (unsigned i = 0; i < size; ++i)
      result.push_back(static_cast<int>(source(i / block_, i % block_)));
    return result;
  }

  // Each block takes scalar `source(i)` of a's block followed by b's.
  llvm::Value* within_blocks(llvm::Value* a, llvm::Value* b,
                             llvm::function_ref<unsigned(unsigned)> source) const {
    const auto position = [&](unsigned block, unsigned i) {
      return source(i) / block_ * simd_.width() + block * block_ + source(i) % block_;
    };
    return simd_.settled(simd_.CreateShuffleVector(a, b, picks(simd_.width(), position)));
  }

  Values unzip(const Values& vectors) const {
    if (vectors.size() == 1) return vectors;
    Values result(vectors.size());
    for (const unsigned parity : {0, 1}) {
      Values half;
      for (std::size_t n = 0; n < vectors.size(); n += 2) {
        half.push_back(
            within_blocks(vectors[n], vectors[n + 1], [&](unsigned i) { return 2 * i + parity; }));
      }
      for (const auto [n, vector] : llvm::enumerate(unzip(half))) result[2 * n + parity] = vector;
    }
    return result;
  }

  Values zip(const Values& vectors) const {
    if (vectors.size() == 1) return vectors;
    std::array<Values, 2> by_parity;
    for (const auto [n, vector] : llvm::enumerate(vectors)) by_parity[n % 2].push_back(vector);
    const Values evens = zip(by_parity[0]);
    const Values odds = zip(by_parity[1]);
    Values result;
    for (const auto [even, odd] : llvm::zip(evens, odds)) {
      for (const unsigned start : {0U, block_ / 2}) {
        result.push_back(
            within_blocks(even, odd, [&](unsigned i) { return i % 2 * block_ + start + i / 2; }));
      }
    }
    return result;
  }

  Simd& simd_;
  unsigned count_;
  unsigned bits_;   // In a scalar.
  unsigned block_;  // Scalars in a block.
};

// A lane's bytes or shorts may fit in one word, as a pixel's do. Kernels widen them before they
// compute, and shifts within the word then do the work of both the shuffles and the widening.
bool fits_one_word(llvm::Type* type, std::size_t count) {
  return type->isIntOrIntVectorTy() && count > 1 && count * type->getScalarSizeInBits() <= 32;
}

Values unpack_words(Simd& simd, llvm::Value* whole, unsigned count) {
  const unsigned bits = whole->getType()->getScalarSizeInBits();
  const unsigned padded = std::bit_ceil(count);
  llvm::SmallVector<int, 64> picks;
  for (unsigned i = 0; i < padded * simd.width(); ++i) {
    picks.push_back(static_cast<int>(i / padded * count + std::min(i % padded, count - 1)));
  }
  llvm::Value* const words = simd.CreateBitCast(simd.CreateShuffleVector(whole, picks),
                                                simd.vector_type(simd.getIntNTy(padded * bits)));
  Values vectors;
  for (unsigned shift = 0; shift < count * bits; shift += bits) {
    vectors.push_back(
        simd.CreateTrunc(simd.CreateLShr(words, shift), simd.vector_type(simd.getIntNTy(bits))));
  }
  return vectors;
}

llvm::Value* pack_words(Simd& simd, llvm::ArrayRef<llvm::Value*> vectors) {
  llvm::Type* const scalar = vectors.front()->getType()->getScalarType();
  const unsigned bits = scalar->getScalarSizeInBits();
  const auto count = static_cast<unsigned>(vectors.size());
  const unsigned padded = std::bit_ceil(count);
  llvm::Value* words =
      llvm::Constant::getNullValue(simd.vector_type(simd.getIntNTy(padded * bits)));
  for (const auto [n, vector] : llvm::enumerate(vectors)) {
    if (llvm::isa<llvm::PoisonValue>(vector)) continue;  // A gap.
    words =
        simd.CreateOr(words, simd.CreateShl(simd.CreateZExt(vector, words->getType()), n * bits));
  }
  llvm::SmallVector<int, 64> picks;
  for (unsigned i = 0; i < count * simd.width(); ++i)
    picks.push_back(static_cast<int>(i / count * padded + i % count));
  return simd.CreateShuffleVector(
      simd.CreateBitCast(words, llvm::FixedVectorType::get(scalar, padded * simd.width())), picks);
}

}  // namespace

llvm::Value* interleave(Simd& simd, llvm::ArrayRef<llvm::Value*> vectors) {
  if (fits_one_word(vectors.front()->getType(), vectors.size())) return pack_words(simd, vectors);
  const BlockShuffles blocks(simd, vectors.front()->getType(), vectors.size());
  if (blocks.are_better()) return blocks.interleave(Values{vectors});
  return simd.CreateShuffleVector(simd.join(vectors),
                                  llvm::createInterleaveMask(simd.width(), vectors.size()));
}

Values deinterleave(Simd& simd, llvm::Value* whole, unsigned count) {
  if (fits_one_word(whole->getType(), count)) return unpack_words(simd, whole, count);
  const BlockShuffles blocks{simd, whole->getType(), count};
  if (blocks.are_better()) return blocks.deinterleave(whole);
  Values vectors;
  for (unsigned n = 0; n < count; ++n) {
    vectors.push_back(
        simd.CreateShuffleVector(whole, llvm::createStrideMask(n, count, simd.width())));
  }
  return vectors;
}

}  // namespace gantry::cpu
