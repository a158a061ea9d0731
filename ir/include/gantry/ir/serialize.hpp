// The IR as bytes: what crosses the plugin boundary, and what caches and bundles hold.
#pragma once

#include <string>
#include <string_view>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

std::string serialize(const Module& module);

// Gives a verified module. Throws an Error if the bytes are damaged or of another version.
Module deserialize(std::string_view bytes);

}  // namespace gantry::ir
