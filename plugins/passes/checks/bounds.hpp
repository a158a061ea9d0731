// Checked mode: every access is tested against the buffer, array or table that its pointer came
// from.
//
// One that strays, or is misaligned, is not made, and a load gives zero. The work-item notes its
// first such access, leaves each loop that might otherwise never end, and reports once, at its end.
// So the code for each access stays small, and a search for a value that never comes still ends. A
// loop that holds a barrier is left by the whole group.
#pragma once

#include <optional>

#include "gantry/ir/module.hpp"

namespace gantry::checks {

// Nothing if the program has such checks already.
std::optional<ir::Module> with_bounds_checks(const ir::Module& program);

}  // namespace gantry::checks
