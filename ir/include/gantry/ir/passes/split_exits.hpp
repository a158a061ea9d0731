// Gives each test of a loop's condition, such as `k > 0 && a[k] > x`, an exit of its own. A
// compiler can then bound the trips by the first test alone, unroll, and keep the array in
// registers.
#pragma once

#include <span>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

void split_exits(Function& function, std::span<const Constant> constants);

}  // namespace gantry::ir
