// Pure instructions on lanes: one scalar operation where the result is uniform or strided, a vector
// operation where it varies, and both, with a guard, where it is mostly strided.
#pragma once

#include "codegen/simd.hpp"

namespace gantry::cpu {

// `step` is the analysis' verdict on the result.
Lanes apply_to_lanes(Simd& simd, const ir::Instruction& instruction, ir::Type result_type,
                     ir::Step step, llvm::ArrayRef<Lanes> operands);

}  // namespace gantry::cpu
