// Integer arithmetic for which vector units have no instruction, and LLVM goes lane by lane.
#pragma once

#include "codegen/simd.hpp"

namespace gantry::cpu {

// One of the IR's four divisions. The operands are both scalars or both vectors.
llvm::Value* divide(Simd& simd, ir::Op op, llvm::Value* dividend, llvm::Value* divisor);

// The high half of the product.
llvm::Value* multiply_high(Simd& simd, llvm::Value* a, llvm::Value* b, bool is_signed);

}  // namespace gantry::cpu
