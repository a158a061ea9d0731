// Conversions that saturate, and give 0 for NaN. LLVM's own go one lane at a time.
#pragma once

#include "codegen/simd.hpp"

namespace gantry::cpu {

llvm::Value* saturate_to_integer(Simd& simd, llvm::Value* value, llvm::Type* type, bool is_signed);

// Whether the instruction is the heart of one of those.
bool converts_from_float(const llvm::Instruction& instruction);

}  // namespace gantry::cpu
