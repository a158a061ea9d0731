// The built-ins that this backend supplies itself. The rest are their portable bodies, inlined.
#pragma once

#include <string_view>

#include "codegen/simd.hpp"

namespace gantry::cpu {

bool is_native_builtin(const Target& target, std::string_view name);

// The operands are all scalars or all vectors.
llvm::Value* call_native_builtin(Simd& simd, std::string_view name,
                                 llvm::ArrayRef<llvm::Value*> operands);

}  // namespace gantry::cpu
