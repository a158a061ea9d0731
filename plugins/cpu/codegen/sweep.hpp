// The loops that take generated code through work-groups, and through vectors of work-items.
#pragma once

#include "codegen/frame.hpp"

namespace gantry::cpu {

// Emits `body` to run for each work-group of the row. A kernel that does not use groups has the
// whole row as one.
void for_each_group(Simd& simd, const Subject& subject, Frame& frame, Simd::Action body);

// Emits `body` to run for each vector of the current group: once without a mask and, if a vector
// can be partly outside the group, once with.
void for_each_vector(Simd& simd, const Subject& subject, Frame& frame,
                     llvm::function_ref<void(Mask)> body);

}  // namespace gantry::cpu
