// The built-ins that this backend supplies itself: as instructions, or as calls of SLEEF.
#pragma once

#include <string_view>

#include "codegen/simd.hpp"

namespace gantry::cpu {

bool is_native_builtin(std::string_view name);

// The operands are all scalars or all vectors.
llvm::Value* call_native_builtin(Simd& simd, std::string_view name,
                                 llvm::ArrayRef<llvm::Value*> operands);

}  // namespace gantry::cpu
