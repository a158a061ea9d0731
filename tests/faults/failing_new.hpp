// This program's `operator new` can fail for one library, and counts everyone's live allocations.
#pragma once

#include <string_view>

#include "common/saboteur.hpp"

namespace gantry::test {

// From now on it strikes the loaded library whose path holds `part_of_name`.
Saboteur& host_memory_saboteur(std::string_view part_of_name);

}  // namespace gantry::test
