// What the built-ins that every backend supplies compute.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "gantry/ir/type.hpp"

namespace gantry::ir::testing {

// `type` is that of the operands.
std::uint64_t core_builtin(std::string_view full_name, Type type,
                           std::span<const std::uint64_t> bits);

}  // namespace gantry::ir::testing
