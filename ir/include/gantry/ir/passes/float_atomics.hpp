// Adds floats atomically with a loop of compare-and-exchange, for a backend that has no better way.
#pragma once

#include <functional>
#include <string_view>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// Leaves the additions that `is_native` knows, as "atomic_add.f32" or "atomic_add.f64".
void expand_float_atomics(Function& function,
                          const std::function<bool(std::string_view)>& is_native);

}  // namespace gantry::ir
