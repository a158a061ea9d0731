// Atomic operations, one active lane after another.
#pragma once

#include "codegen/addresses.hpp"

namespace gantry::cpu {

struct Atomic {
  ir::AtomicOp op;
  Address address;
  // A work-group runs on one thread, so its local memory needs no lock.
  bool is_local;
  llvm::ArrayRef<Lanes> operands;  // Those after the pointer.
  Mask mask;
};

// Gives the old values: a vector, unless there is only one lane.
llvm::Value* emit_atomic(Simd& simd, const Atomic& atomic);

}  // namespace gantry::cpu
