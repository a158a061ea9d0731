// The order in which functions depend on each other.
#pragma once

#include <cstdint>
#include <vector>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// The indices of all functions, each after those that it calls. Throws an Error at a recursive
// call.
std::vector<std::uint32_t> callees_first(const Module& module);

}  // namespace gantry::ir
