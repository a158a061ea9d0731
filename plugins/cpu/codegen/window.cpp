#include "codegen/window.hpp"

#include <algorithm>
#include <cstdlib>

namespace gantry::cpu {
namespace {

using Shuffle = llvm::SmallVector<int, 64>;

// The window's scalars, numbered from the lowest address.
class WindowLayout {
 public:
  WindowLayout(Simd& simd, const Window& window)
      : simd_(simd), window_(window), width_(simd.width()), pitch_(std::abs(window.pitch)) {}

  unsigned size() const { return width_ * pitch_; }
  llvm::Type* type() const { return llvm::FixedVectorType::get(window_.scalar, size()); }
  bool has_gaps() const { return window_.count < pitch_; }

  unsigned position(unsigned lane, unsigned n) const {
    return (window_.pitch > 0 ? lane : width_ - 1 - lane) * pitch_ + n;
  }

  llvm::Value* pointer_to(llvm::Value* start, unsigned wanted) const {
    const std::int64_t distance = std::int64_t{wanted} - position(0, 0);
    return simd_.CreateGEP(window_.scalar, start, simd_.getInt64(distance));
  }

  // At each scalar's position `source(lane, n)`, and `gap` elsewhere.
  Shuffle spread(int gap, llvm::function_ref<unsigned(unsigned, unsigned)> source) const {
    Shuffle picks(size(), gap);
    for (unsigned lane = 0; lane < width_; ++lane) {
      for (unsigned n = 0; n < window_.count; ++n) {
        picks[position(lane, n)] = static_cast<int>(source(lane, n));
      }
    }
    return picks;
  }

  llvm::Value* mask() const {
    llvm::Value* const lanes = simd_.mask_vector(window_.mask);
    return simd_.CreateShuffleVector(
        lanes, llvm::Constant::getNullValue(lanes->getType()),
        spread(static_cast<int>(width_), [](unsigned lane, unsigned /*n*/) { return lane; }));
  }

  // Loads all but the gap at the end, which may be outside the buffer: the last pieces overlap.
  llvm::Value* load_unmasked(llvm::Value* start) const {
    if (!has_gaps()) return simd_.CreateAlignedLoad(type(), pointer_to(start, 0), llvm::Align{});
    const unsigned last_start = size() - (pitch_ - window_.count) - width_;
    Values pieces;
    Shuffle picks;
    for (unsigned piece = 0; piece < size(); piece += width_) {
      const unsigned from = std::min(piece, last_start);
      pieces.push_back(simd_.CreateAlignedLoad(simd_.vector_type(window_.scalar),
                                               pointer_to(start, from), llvm::Align{}));
      for (unsigned i = piece - from; i < piece - from + width_; ++i) {
        picks.push_back(i < width_ ? static_cast<int>(piece + i) : llvm::PoisonMaskElem);
      }
    }
    return simd_.CreateShuffleVector(simd_.join(pieces), picks);
  }

 private:
  Simd& simd_;
  const Window& window_;
  unsigned width_;
  unsigned pitch_;
};

// An ordinary store first reads the line that it overwrites, which is a third of a copy's traffic.
void store_whole(Simd& simd, llvm::Value* vector, llvm::Value* pointer, llvm::Value* bypass_cache) {
  constexpr unsigned kLineBytes = 64;
  const auto ordinary = [&] { simd.CreateAlignedStore(vector, pointer, llvm::Align{}); };
  const unsigned bytes = vector->getType()->getPrimitiveSizeInBits() / 8;
  if (bypass_cache == nullptr || bytes % kLineBytes != 0) return ordinary();

  llvm::Value* const excess =
      simd.CreateAnd(simd.CreatePtrToInt(pointer, simd.getInt64Ty()), kLineBytes - 1);
  const auto bypassing = [&] {
    simd.CreateAlignedStore(vector, pointer, llvm::Align{kLineBytes})
        ->setMetadata(
            llvm::LLVMContext::MD_nontemporal,
            llvm::MDNode::get(simd.getContext(), llvm::ConstantAsMetadata::get(simd.getInt32(1))));
  };
  simd.if_else(simd.CreateAnd(bypass_cache, simd.CreateIsNull(excess)), bypassing, ordinary);
}

}  // namespace

bool Window::is_worthwhile(const Simd& simd, bool is_store) const {
  constexpr std::int64_t kLongestPitch = 16;
  constexpr std::int64_t kMostWastePerScalar = 4;
  const std::int64_t length = std::abs(pitch);
  if (length < count || length > std::min(kLongestPitch, kMostWastePerScalar * count)) return false;
  return !is_store || length == count ||
         simd.target().has_masked_access(scalar->getScalarSizeInBits() / 8);
}

Values Window::load(Simd& simd, llvm::Value* start) const {
  const WindowLayout layout{simd, *this};
  llvm::Value* const whole =
      mask == nullptr || is_private
          ? layout.load_unmasked(start)
          : simd.CreateMaskedLoad(layout.type(), layout.pointer_to(start, 0), llvm::Align{},
                                  layout.mask(), llvm::Constant::getNullValue(layout.type()));
  Values vectors;
  for (unsigned n = 0; n < count; ++n) {
    Shuffle picks;
    for (unsigned lane = 0; lane < simd.width(); ++lane) {
      picks.push_back(static_cast<int>(layout.position(lane, n)));
    }
    llvm::Value* const vector = simd.CreateShuffleVector(whole, picks);
    // An inactive lane's private memory may never have been written.
    vectors.push_back(is_private ? simd.CreateFreeze(vector) : vector);
  }
  return vectors;
}

void Window::store(Simd& simd, llvm::Value* start, llvm::ArrayRef<llvm::Value*> vectors) const {
  const WindowLayout layout{simd, *this};
  llvm::Value* const lowest = layout.pointer_to(start, 0);
  llvm::Value* whole = simd.CreateShuffleVector(
      simd.join(vectors), layout.spread(llvm::PoisonMaskElem, [&](unsigned lane, unsigned n) {
        return n * simd.width() + lane;
      }));
  if (layout.has_gaps() || (mask != nullptr && !is_private)) {
    simd.CreateMaskedStore(whole, lowest, llvm::Align{}, layout.mask());
    return;
  }
  // Unlike a masked store, a blend lets LLVM keep the variable in registers.
  if (mask != nullptr) whole = simd.CreateSelect(layout.mask(), whole, layout.load_unmasked(start));
  store_whole(simd, whole, lowest, bypass_cache);
}

}  // namespace gantry::cpu
