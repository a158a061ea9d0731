// Loads and stores. An inactive lane writes nothing, and reads only pages that an active one reads.
#pragma once

#include "codegen/addresses.hpp"

namespace gantry::cpu {

// `count` scalars in a row, for each active lane.
struct Access {
  Address address;
  llvm::Type* scalar;
  unsigned count;
  bool is_volatile;
  bool is_aligned;  // To the size of a scalar.
  Mask mask;
};

// Gives scalars if the address is uniform, and otherwise vectors.
Values emit_load(Simd& simd, const Access& access);

void emit_store(Simd& simd, const Access& access, llvm::ArrayRef<Lanes> values);

}  // namespace gantry::cpu
