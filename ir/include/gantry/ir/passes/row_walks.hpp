// Unrolls the loops in which each work-item walks along a row of its own, as in
// `sum += a[row * n + j] * x[j]`. Neighbouring work-items are then far apart in memory, but
// neighbouring iterations are adjacent, and merge_accesses can load several of those at once.
//
// A copy of the loop runs several iterations at a time for as long as all of them would run, and
// the original loop finishes the rest.
#pragma once

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// Returns whether anything changed.
bool unroll_row_walks(Function& kernel);

}  // namespace gantry::ir
