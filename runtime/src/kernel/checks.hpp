// Checked mode: has the plugin's pass put bounds checks into a program.
#pragma once

#include <string_view>

#include "kernel/portable.hpp"

namespace gantry::core {

// Returns whether the program changed. Throws if no plugin can check programs of that format.
bool add_checks(const Registry& registry, std::string_view format, BuiltProgram& program);

}  // namespace gantry::core
