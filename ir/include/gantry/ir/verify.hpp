// Checks that a module keeps the rules that module.hpp and op.hpp state.
#pragma once

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// How deep blocks may nest, counting each call as a level. Passes recurse this far.
inline constexpr unsigned kMaxNesting = 1000;

// Throws an Error that names the first broken rule, its function and its place. Any module may be
// given: types, scopes, structure and every index are checked.
void verify(const Module& module);

}  // namespace gantry::ir
