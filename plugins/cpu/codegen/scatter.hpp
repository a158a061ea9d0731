// Accesses whose lanes lie anywhere.
#pragma once

#include "codegen/simd.hpp"

namespace gantry::cpu {

// Each lane has `count` scalars in a row, at its own offset from `base`.
struct Scatter {
  // Both give one vector for each of `count`. The first is quick; the second is short, for code
  // that seldom runs, and it alone respects `is_volatile`.
  Values load(Simd& simd) const;
  Values load_compactly(Simd& simd) const;
  void store(Simd& simd, llvm::ArrayRef<llvm::Value*> vectors) const;
  // Gives inactive lanes an active one's value, so that no lane needs a branch.
  llvm::Value* fill_inactive(Simd& simd, llvm::Value* vector) const;

  llvm::Value* base;     // Null if the offsets are absolute.
  llvm::Value* offsets;  // A vector of i32 or i64, in bytes.
  llvm::Type* scalar;
  unsigned count;
  Mask mask;
  bool is_volatile;
  bool is_aligned;  // To the size of a scalar.
  bool is_in_buffer = false;
};

}  // namespace gantry::cpu
