// Fully unrolls the short, counted loops that index a small private array, so that the array can be
// promoted. Loops are unrolled only if that makes every index of some array constant, and the
// function grows by a bounded number of instructions. Other unrolling is left to the backends.
#pragma once

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// Returns whether anything changed.
bool unroll_loops(Function& function);

// Unrolls every loop, within the same bounds, or else none. Returns whether anything changed.
bool unroll_all_loops(Function& function);

// The same for short loops that hold a barrier, such as the rounds of a reduction, so that it is
// known which work-items take part in each.
bool unroll_barrier_loops(Function& function);

}  // namespace gantry::ir
