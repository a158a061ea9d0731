// Scalar tests of whether all lanes agree on a condition.
//
// A condition that compares ids with bounds changes at few places on a row, and the two end lanes
// tell for those between. Where such a test passes, no mask is needed, nor even computed.
#pragma once

#include "codegen/simd.hpp"

namespace gantry::cpu {

// For the Bool result of a pure instruction. Empty unless it is a condition of that kind.
Unanimity unanimity_of(Simd& simd, const ir::Instruction& instruction,
                       llvm::ArrayRef<Lanes> operands);

}  // namespace gantry::cpu
