// Replaces every call with a copy of its callee, leaving only function 0, which is a kernel. Each
// copy has its own variables, and what has no location takes that of the call. The size of the
// result is worked out first, so a call tree that grows exponentially is refused before anything is
// copied.
#pragma once

#include <cstddef>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

inline constexpr std::size_t kMaxInlinedInstructions = 1'000'000;

// Throws an Error if the result would exceed that limit or kMaxNesting.
void inline_calls(Module& module);

}  // namespace gantry::ir
