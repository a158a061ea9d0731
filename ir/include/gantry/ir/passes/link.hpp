// Gathers one kernel with all that it needs. A built-in that is not native becomes a call of its
// portable body, which is gathered in turn. Such bodies lose their locations, so that once inlined
// they take that of the call.
#pragma once

#include <functional>
#include <string_view>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// The kernel is function 0 of the result. `builtins` may be null, and an empty `is_native` means
// that none is. Throws an Error if there is no such kernel, or a built-in has no body.
Module link(const Module& program, std::string_view kernel, const Module* builtins,
            const std::function<bool(std::string_view)>& is_native);

}  // namespace gantry::ir
