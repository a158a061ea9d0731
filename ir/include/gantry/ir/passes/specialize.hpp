// Writes what is known of the launch into a kernel. A local size, from the facts or required by the
// kernel, and a zero offset become constants, as does the local id on an axis of size 1. Local
// arguments of known size become variables; their parameters stay, unused, so none is renumbered.
#pragma once

#include "gantry/ir/module.hpp"
#include "gantry/plugin/compiler.h"

namespace gantry::ir {

void specialize(Function& kernel, const gantry_facts& facts);

}  // namespace gantry::ir
