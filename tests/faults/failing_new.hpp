// This program's `operator new` can fail for libgantry, and counts everyone's live allocations.
#pragma once

#include "common/saboteur.hpp"

namespace gantry::test {

Saboteur& host_memory_saboteur();

}  // namespace gantry::test
