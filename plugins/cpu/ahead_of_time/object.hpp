// A program's kernels as one object, for the launchers of ahead_of_time/header.hpp to call.
#pragma once

#include <string>

#include "codegen/machine_code.hpp"
#include "gantry/plugin/ahead_of_time.h"

namespace gantry::cpu {

std::string emit_object(const gantry_emit_request& request, MachineCodeGenerator::Form form);

}  // namespace gantry::cpu
