// Preparing a kernel before any backend has been chosen.
#pragma once

#include "gantry/ir/prepare.hpp"

namespace gantry::ir {

// Leaves the built-ins and the accesses as they are, so a backend can prepare the result again.
inline Preparation for_any_backend() {
  return {.is_native = [](std::string_view) { return true; }, .merging = Merging::None};
}

}  // namespace gantry::ir
