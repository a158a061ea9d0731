// The IR's arithmetic, comparisons and conversions, as LLVM instructions.
#pragma once

#include "codegen/simd.hpp"

namespace gantry::cpu {

// Applies a pure instruction that has operands. They are all scalars or all vectors, except that a
// Select's condition may be a scalar either way.
llvm::Value* apply(Simd& simd, const ir::Instruction& instruction, ir::Type result_type,
                   llvm::ArrayRef<llvm::Value*> operands);

}  // namespace gantry::cpu
