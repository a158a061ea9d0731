// Between each lane's scalars side by side, as memory has them, and one vector for each scalar.
#pragma once

#include "codegen/simd.hpp"

namespace gantry::cpu {

llvm::Value* interleave(Simd& simd, llvm::ArrayRef<llvm::Value*> vectors);
Values deinterleave(Simd& simd, llvm::Value* whole, unsigned count);

}  // namespace gantry::cpu
