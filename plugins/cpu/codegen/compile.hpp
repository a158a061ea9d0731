// IR to machine code.
#pragma once

#include <string>

#include "gantry/plugin/compiler.h"

namespace gantry::cpu {

// Gives a CodeHeader and an object.
std::string compile_kernel(const gantry_compile_request& request);

}  // namespace gantry::cpu
