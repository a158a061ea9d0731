// Refuses a launch that the manifest's access bounds show must overrun a buffer.
#pragma once

#include "launch/binding.hpp"

namespace gantry::core {

// `range` is not empty.
void check_bounds(const gantry_kernel_info& kernel, const Binding& binding,
                  const gantry_range& range);

}  // namespace gantry::core
