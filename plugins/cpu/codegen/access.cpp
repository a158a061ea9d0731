#include "codegen/access.hpp"

#include <cstdlib>

#include "codegen/window.hpp"

namespace gantry::cpu {
namespace {

constexpr llvm::Align kUnaligned;

// Picks the cheapest way to the lanes' memory. For a store `stored` has the vectors, and the result
// is empty.
class AccessEmitter {
 public:
  AccessEmitter(Simd& simd, const Access& access, llvm::ArrayRef<llvm::Value*> stored)
      : simd_(simd),
        access_(access),
        offset_(access.address.offset),
        stored_(stored),
        size_(access.scalar->getScalarSizeInBits() / 8) {}

  Values emit() {
    if (access_.is_volatile) return lane_by_lane();
    if (!offset_.step.has_stride()) return anywhere();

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
        guard, [&] { return strided(pointer_at(simd_, access_.address, first)); },
        [&] { return anywhere(); });
  }

  // Of the scalar with this number, given that of the first.
  llvm::Value* nth(llvm::Value* pointer, unsigned n) const {
    const std::uint64_t spacing = access_.address.spacing != 0 ? access_.address.spacing : size_;
    return n == 0 ? pointer : simd_.CreatePtrAdd(pointer, simd_.getInt64(n * spacing));
  }

 private:
  bool is_store() const { return !stored_.empty(); }

  Values strided(llvm::Value* start) {
    const std::int64_t stride = offset_.step.stride;
    if (stride == 0 && !is_store()) {
      return each_scalar([&](unsigned n) {
        return simd_.splat(simd_.CreateAlignedLoad(access_.scalar, nth(start, n), kUnaligned));
      });
    }

    Window window{.scalar = access_.scalar,
                  .pitch = stride % size_ == 0 ? stride / size_ : 0,
                  .count = access_.count,
                  .mask = access_.mask,
                  .is_private = access_.address.is_private};
    if (access_.address.spacing == 0 && window.is_worthwhile(simd_, is_store())) {
      return through(window, start, stored_);
    }
    window.count = 1;
    if (window.is_worthwhile(simd_, is_store())) {
      return each_scalar([&](unsigned n) -> llvm::Value* {
        const Values loaded =
            through(window, nth(start, n), is_store() ? stored_.slice(n, 1) : stored_);
        return is_store() ? nullptr : loaded.front();
      });
    }
    return scattered([&](unsigned n) {
      return simd_.CreatePtrAdd(nth(start, n), simd_.ramp(simd_.getInt32Ty(), stride));
    });
  }

  // Where the processor cannot mask such an access, it pays to see whether it needs a mask.
  Values through(Window window, llvm::Value* start, llvm::ArrayRef<llvm::Value*> stored) {
    const auto transfer = [&] {
      if (stored.empty()) return window.load(simd_, start);
      window.store(simd_, start, stored);
      return Values{};
    };
    if (window.mask == nullptr || window.is_private || simd_.target().has_masked_access(size_)) {
      return transfer();
    }
    const Mask mask = std::exchange(window.mask, nullptr);
    return simd_.usually(simd_.all(mask), transfer, [&] {
      const Access part{
          .address = {.base = start,
                      .offset = {.step = {ir::Step::Kind::Strided, offset_.step.stride},
                                 .first = simd_.getInt64(0)}},
          .scalar = access_.scalar,
          .count = window.count,
          .mask = mask};
      return AccessEmitter{simd_, part, stored}.lane_by_lane();
    });
  }

  Values anywhere() {
    llvm::Value* offsets = simd_.vector_of(offset_);
    if (access_.address.fits_32_bits) {
      offsets = simd_.CreateTrunc(offsets, simd_.vector_type(simd_.getInt32Ty()));
    }
    return scattered([&](unsigned n) {
      if (access_.address.base == nullptr)
        return nth(pointer_at(simd_, access_.address, offsets), n);
      return simd_.CreatePtrAdd(nth(access_.address.base, n), offsets);
    });
  }

  Values scattered(llvm::function_ref<llvm::Value*(unsigned)> pointers_of) {
    return each_scalar([&](unsigned n) -> llvm::Value* {
      llvm::Value* const mask = simd_.mask_vector(access_.mask);
      if (is_store())
        return simd_.CreateMaskedScatter(stored_[n], pointers_of(n), kUnaligned, mask);
      return simd_.CreateMaskedGather(zeros()->getType(), pointers_of(n), kUnaligned, mask,
                                      zeros());
    });
  }

  Values lane_by_lane() {
    const LaneArray offsets{simd_, simd_.vector_of(offset_)};
    llvm::SmallVector<LaneArray, 4> arrays;
    for (unsigned n = 0; n < access_.count; ++n) {
      arrays.emplace_back(simd_, is_store() ? stored_[n] : zeros());
    }
    simd_.for_each_lane(access_.mask, [&](llvm::Value* lane) {
      llvm::Value* const pointer = pointer_at(simd_, access_.address, offsets.get(lane));
      for (unsigned n = 0; n < access_.count; ++n) {
        if (is_store()) {
          simd_.CreateAlignedStore(arrays[n].get(lane), nth(pointer, n), kUnaligned,
                                   access_.is_volatile);
        } else {
          arrays[n].set(lane, simd_.CreateAlignedLoad(access_.scalar, nth(pointer, n), kUnaligned,
                                                      access_.is_volatile));
        }
      }
    });
    return each_scalar([&](unsigned n) { return arrays[n].vector(); });
  }

  Values each_scalar(llvm::function_ref<llvm::Value*(unsigned)> transfer) const {
    Values loaded;
    for (unsigned n = 0; n < access_.count; ++n) loaded.push_back(transfer(n));
    if (is_store()) loaded.clear();
    return loaded;
  }

  llvm::Value* zeros() const {
    return llvm::Constant::getNullValue(simd_.vector_type(access_.scalar));
  }

  Simd& simd_;
  const Access& access_;
  const Lanes& offset_;
  llvm::ArrayRef<llvm::Value*> stored_;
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

llvm::Value* pointer_at(Simd& simd, const Address& address, llvm::Value* offset) {
  if (address.base != nullptr) return simd.CreatePtrAdd(address.base, offset);
  return simd.CreateIntToPtr(offset, offset->getType()->getWithNewType(simd.getPtrTy()));
}

Values emit_load(Simd& simd, const Access& access) {
  AccessEmitter emitter{simd, access, {}};
  if (!access.address.offset.step.is_uniform()) return emitter.emit();
  llvm::Value* const pointer = pointer_at(simd, access.address, access.address.offset.first);
  Values loaded;
  for (unsigned n = 0; n < access.count; ++n) {
    loaded.push_back(simd.CreateAlignedLoad(access.scalar, emitter.nth(pointer, n), kUnaligned,
                                            access.is_volatile));
  }
  return loaded;
}

void emit_store(Simd& simd, const Access& access, llvm::ArrayRef<Lanes> values) {
  const bool is_one_place = access.address.offset.step.is_uniform();
  Values stored;
  for (const Lanes& value : values) {
    stored.push_back(is_one_place ? last_active_lane(simd, value, access.mask)
                                  : simd.vector_of(value));
  }
  AccessEmitter emitter{simd, access, stored};
  if (!is_one_place) {
    emitter.emit();
    return;
  }
  llvm::Value* const pointer = pointer_at(simd, access.address, access.address.offset.first);
  for (unsigned n = 0; n < access.count; ++n) {
    simd.CreateAlignedStore(stored[n], emitter.nth(pointer, n), kUnaligned, access.is_volatile);
  }
}

}  // namespace gantry::cpu
