#include "codegen/window.hpp"

#include <algorithm>
#include <cstdlib>

#include "codegen/interleave.hpp"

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
  std::uint64_t bytes() const { return type()->getPrimitiveSizeInBits() / 8; }
  bool has_gaps() const { return window_.count < pitch_; }

  unsigned position(unsigned lane) const {
    return (window_.pitch > 0 ? lane : width_ - 1 - lane) * pitch_;
  }

  llvm::Value* pointer_to(llvm::Value* start, unsigned wanted) const {
    const std::int64_t distance = std::int64_t{wanted} - position(0);
    return simd_.CreateGEP(window_.scalar, start, simd_.getInt64(distance));
  }

  llvm::Value* mask() const {
    Shuffle picks(size(), static_cast<int>(width_));
    for (unsigned lane = 0; lane < width_; ++lane) {
      std::fill_n(picks.begin() + position(lane), window_.count, static_cast<int>(lane));
    }
    llvm::Value* const lanes = simd_.mask_vector(window_.mask);
    return simd_.CreateShuffleVector(lanes, llvm::Constant::getNullValue(lanes->getType()), picks);
  }

  llvm::Value* is_within_one_page(llvm::Value* start) const {
    llvm::Value* const lowest = simd_.CreatePtrToInt(pointer_to(start, 0), simd_.getInt64Ty());
    return simd_.CreateICmpULE(
        simd_.CreateAdd(simd_.CreateAnd(lowest, kPageBytes - 1), simd_.getInt64(bytes())),
        simd_.getInt64(kPageBytes));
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

void reverse_lanes(Simd& simd, Values& vectors) {
  for (llvm::Value*& vector : vectors) vector = simd.CreateVectorReverse(vector);
}

// An ordinary store first reads the line that it overwrites, which is a third of a copy's traffic.
void store_whole(Simd& simd, llvm::Value* vector, llvm::Value* pointer, llvm::Value* bypass_cache) {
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

void prefetch(Simd& simd, llvm::Value* start, std::uint64_t bytes) {
  llvm::Value* const for_reading = simd.getInt32(0);
  llvm::Value* const second_level = simd.getInt32(2);
  llvm::Value* const as_data = simd.getInt32(1);
  for (std::uint64_t offset = 0; offset < bytes; offset += kLineBytes) {
    llvm::Value* const line = simd.CreatePtrAdd(start, simd.getInt64(offset));
    simd.CreateIntrinsic(llvm::Intrinsic::prefetch, {line->getType()},
                         {line, for_reading, second_level, as_data});
  }
}

bool Window::is_worthwhile(const Simd& simd, bool is_store) const {
  constexpr std::int64_t kLongestPitch = 16;
  constexpr std::int64_t kMostWastePerScalar = 4;
  const std::int64_t length = std::abs(pitch);
  if (length < count || length > std::min(kLongestPitch, kMostWastePerScalar * count)) return false;
  return !is_store || length == count ||
         simd.target().has_masked_access(scalar->getScalarSizeInBits() / 8);
}

llvm::Value* Window::needs_no_mask(Simd& simd, llvm::Value* start, bool is_store) const {
  llvm::Value* const all_active = simd.all(mask);
  return is_store ? all_active
                  : simd.CreateOr(all_active, WindowLayout{simd, *this}.is_within_one_page(start));
}

Values Window::load(Simd& simd, llvm::Value* start) const {
  const WindowLayout layout{simd, *this};
  if (read_ahead != nullptr) {
    simd.if_then(read_ahead, [&] {
      prefetch(simd, simd.CreatePtrAdd(start, simd.getInt64(kReadAheadBytes)), layout.bytes());
    });
  }
  llvm::Value* const whole =
      mask == nullptr || is_private
          ? layout.load_unmasked(start)
          : simd.CreateMaskedLoad(layout.type(), layout.pointer_to(start, 0), llvm::Align{},
                                  layout.mask(), llvm::Constant::getNullValue(layout.type()));
  // An inactive lane's private memory may never have been written.
  Values vectors =
      deinterleave(simd, is_private ? simd.CreateFreeze(whole) : whole, std::abs(pitch));
  vectors.truncate(count);
  if (pitch < 0) reverse_lanes(simd, vectors);
  return vectors;
}

void Window::store(Simd& simd, llvm::Value* start, llvm::ArrayRef<llvm::Value*> vectors) const {
  const WindowLayout layout{simd, *this};
  llvm::Value* const lowest = layout.pointer_to(start, 0);
  Values padded{vectors};
  if (pitch < 0) reverse_lanes(simd, padded);
  padded.resize(std::abs(pitch), llvm::PoisonValue::get(vectors.front()->getType()));
  llvm::Value* whole = interleave(simd, padded);
  if (layout.has_gaps() || (mask != nullptr && !is_private)) {
    simd.CreateMaskedStore(whole, lowest, llvm::Align{}, layout.mask());
    return;
  }
  // Unlike a masked store, a blend lets LLVM keep the variable in registers.
  if (mask != nullptr) whole = simd.CreateSelect(layout.mask(), whole, layout.load_unmasked(start));
  store_whole(simd, whole, lowest, bypass_cache);
}

}  // namespace gantry::cpu
