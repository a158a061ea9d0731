// Finds the loads that move up through a buffer, and should therefore ask for memory further on.
#pragma once

#include <unordered_set>

#include "codegen/subject.hpp"

namespace gantry::cpu {

// Gives their pointers.
std::unordered_set<ir::Value> find_streams(const Subject& subject);

}  // namespace gantry::cpu
