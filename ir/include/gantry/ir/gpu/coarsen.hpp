// A GPU reaches its memory's bandwidth only if each thread moves about 16 bytes at once. So where a
// kernel does little with each of many small elements, a thread runs a row of neighbouring
// work-items along x, and their accesses are merged. A row that is cut short, is misaligned or
// disagrees on a guard such as `i < n` runs one work-item at a time.
#pragma once

#include <cstdint>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// Rewrites a prepared kernel that does not use groups, if that pays, and gives the length of a row;
// or else leaves it and gives 1. `facts` is a set of gantry_fact.
//
// On axis 0, a coarsened kernel takes GlobalSize and GlobalOffset to be the launch's, and its other
// queries to be of threads. Any number of groups will do if their rows cover the global size.
unsigned coarsen(Module& prepared, std::uint32_t facts);

}  // namespace gantry::ir
