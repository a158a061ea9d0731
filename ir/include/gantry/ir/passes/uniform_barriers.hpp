// Makes the whole work-group reach every barrier. A work-item that has returned, or that skips a
// guarded barrier, counts as arrived and does none of the skipped work.
//
// The arms of a divergent If or Switch that holds a barrier run side by side, each under a
// predicate: pure instructions and barriers run on every work-item, and all else stays guarded. A
// uniform loop there stays uniform, but is skipped if no work-item is active. A loop with divergent
// exits runs while any work-item is active. Both questions go to a vote, in a new local variable.
#pragma once

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// `kernel` has no calls. Returns whether anything changed, which is only if some barrier was under
// a condition that Variation does not find uniform.
bool make_barriers_uniform(Function& kernel);

}  // namespace gantry::ir
