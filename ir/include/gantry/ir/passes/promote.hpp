// Turns private variables into values. A variable qualifies if its address only ever reaches loads
// and stores, at constant offsets. It is cut into slices wherever an access starts or ends; an
// access that spans several is put together with shifts. An If, Switch or Loop gains a result for
// each slice that it writes. What was never written reads as zero. Promoting a variable that holds
// a pointer can make the pointee qualify, so the pass is worth repeating after `simplify`.
#pragma once

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// Returns whether anything changed.
bool promote_variables(Function& function);

}  // namespace gantry::ir
