// Drops what has no effect. Stores, atomics, fences, barriers, calls and volatile loads are live,
// and so is what they need; everything else goes, including values that only feed themselves round
// a loop, loops whose results are unused, and private variables that are never read.
#pragma once

#include "gantry/ir/module.hpp"

namespace gantry::ir {

void eliminate_dead_code(Function& function);

void drop_unused_constants(Module& module);

}  // namespace gantry::ir
