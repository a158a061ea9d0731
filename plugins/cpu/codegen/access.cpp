#include "codegen/access.hpp"

#include "codegen/scatter.hpp"
#include "codegen/window.hpp"

namespace gantry::cpu {
namespace {

using Vectors = llvm::ArrayRef<llvm::Value*>;

// Picks the cheapest way to the lanes' memory. For a store `stored` has what to store, and the
// result is empty.
class AccessEmitter {
 public:
  AccessEmitter(Simd& simd, const Access& access, Vectors stored)
      : simd_(simd),
        access_(access),
        offset_(access_.address.offset),
        stored_(stored),
        size_(access.scalar->getScalarSizeInBits() / 8) {}

  Values emit() {
    const bool is_spaced_out = access_.address.spacing != 0 && access_.count > 1;
    if (is_spaced_out || (offset_.step.is_uniform() && access_.count > 1)) return one_at_a_time();
    if (offset_.step.is_uniform()) return at_one_place(pointer_at(offset_.first));
    if (access_.is_volatile) return compactly(anywhere());
    if (!offset_.step.has_stride()) return quickly(anywhere());

    llvm::Value* first = offset_.first;
    llvm::Value* guard = offset_.guard;
    if (offset_.step.modulo_32 && access_.address.fits_32_bits) {
      // An active lane's offset is small, so its low 32 bits tell all of it, and of its
      // neighbours'.
      first = simd_.CreateSExt(simd_.CreateTrunc(first, simd_.getInt32Ty()), simd_.getInt64Ty());
    } else if (offset_.step.modulo_32) {
      llvm::Value* const expected = simd_.vector_of({.step = offset_.step, .first = first});
      llvm::Value* const astray =
          simd_.both(access_.mask, simd_.CreateICmpNE(offset_.all, expected));
      guard = simd_.both(guard, simd_.CreateNot(simd_.any(astray)));
    }
    return simd_.usually(
        guard, [&] { return strided(pointer_at(first)); }, [&] { return compactly(anywhere()); });
  }

 private:
  bool is_store() const { return !stored_.empty(); }
  llvm::Value* pointer_at(llvm::Value* offset) const {
    return simd_.pointer_at(access_.address.base, offset);
  }

  Values at_one_place(llvm::Value* pointer) {
    if (!is_store()) {
      return {simd_.CreateAlignedLoad(access_.scalar, pointer, llvm::Align{}, access_.is_volatile)};
    }
    simd_.CreateAlignedStore(stored_.front(), pointer, llvm::Align{}, access_.is_volatile);
    return {};
  }

  Values one_at_a_time() {
    const std::uint64_t spacing = access_.address.spacing != 0 ? access_.address.spacing : size_;
    Values loaded;
    for (unsigned n = 0; n < access_.count; ++n) {
      Access part = access_;
      part.count = 1;
      part.address.offset = simd_.shifted(offset_, simd_.getInt64(n * spacing));
      loaded.append(AccessEmitter{simd_, part, is_store() ? stored_.slice(n, 1) : stored_}.emit());
    }
    return loaded;
  }

  Values strided(llvm::Value* start) {
    const std::int64_t stride = offset_.step.stride;
    const std::int64_t pitch = stride % size_ == 0 ? stride / size_ : 0;
    if (stride == 0 && !is_store()) {
      if (access_.count > 1) return one_at_a_time();
      return {simd_.splat(at_one_place(start).front())};
    }
    const bool lanes_overlap = pitch != 0 && std::abs(pitch) < access_.count;
    if (lanes_overlap) return one_at_a_time();

    Window window{.scalar = access_.scalar,
                  .pitch = pitch,
                  .count = access_.count,
                  .mask = access_.mask,
                  .is_private = access_.address.is_private,
                  .bypass_cache = access_.address.bypass_cache,
                  .read_ahead = access_.address.read_ahead};
    const Scatter spread = scatter(start, simd_.ramp(simd_.getInt32Ty(), stride));
    if (!window.is_worthwhile(simd_, is_store())) return quickly(spread);
    const auto transfer = [&] {
      if (!is_store()) return window.load(simd_, start);
      window.store(simd_, start, stored_);
      return Values{};
    };
    if (window.mask == nullptr || window.is_private || simd_.target().has_masked_access(size_)) {
      return transfer();
    }
    // The processor cannot mask this access, so it pays to see whether it has to.
    llvm::Value* const needs_no_mask = window.needs_no_mask(simd_, start, is_store());
    window.mask = nullptr;
    return simd_.usually(needs_no_mask, transfer, [&] { return compactly(spread); });
  }

  Scatter scatter(llvm::Value* base, llvm::Value* offsets) const {
    return {base,
            offsets,
            access_.scalar,
            access_.count,
            access_.mask,
            access_.is_volatile,
            access_.is_aligned,
            access_.address.is_buffer};
  }

  Scatter anywhere() const {
    llvm::Type* const index = simd_.getIntNTy(access_.address.fits_32_bits ? 32 : 64);
    return scatter(access_.address.base,
                   simd_.CreateTrunc(simd_.vector_of(offset_), simd_.vector_type(index)));
  }

  Values quickly(const Scatter& lanes) { return is_store() ? compactly(lanes) : lanes.load(simd_); }

  Values compactly(const Scatter& lanes) {
    if (!is_store()) return lanes.load_compactly(simd_);
    lanes.store(simd_, stored_);
    return {};
  }

  Simd& simd_;
  const Access& access_;
  const Lanes& offset_;
  Vectors stored_;
  unsigned size_;
};

// When all store to one place, any active lane may win; the last does, as it would one at a time.
llvm::Value* last_active_lane(Simd& simd, const Lanes& lanes, Mask mask) {
  if (lanes.step.is_uniform()) return lanes.first;
  llvm::Value* const bits = simd.CreateZExt(simd.mask_bits(mask), simd.getInt64Ty());
  llvm::Value* const above =
      simd.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, bits, simd.getTrue());
  return simd.CreateExtractElement(simd.vector_of(lanes), simd.CreateSub(simd.getInt64(63), above));
}

}  // namespace

Values emit_load(Simd& simd, const Access& access) {
  return AccessEmitter{simd, access, {}}.emit();
}

void emit_store(Simd& simd, const Access& access, llvm::ArrayRef<Lanes> values) {
  const bool is_one_place = access.address.offset.step.is_uniform();
  Values stored;
  for (const Lanes& value : values) {
    stored.push_back(is_one_place ? last_active_lane(simd, value, access.mask)
                                  : simd.vector_of(value));
  }
  AccessEmitter{simd, access, stored}.emit();
}

}  // namespace gantry::cpu
