// What is true of one launch, among the facts that could change its kernel's code.
#pragma once

#include "kernel/variants.hpp"
#include "launch/binding.hpp"

namespace gantry::core {

// The result points into `binding`.
Facts facts_of(const KernelCode& kernel, const Binding& binding, const gantry_range& range);

}  // namespace gantry::core
