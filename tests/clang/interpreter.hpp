// Runs IR without a backend, so that the portable built-ins are tested where a backend has its own.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "gantry/ir/module.hpp"

namespace gantry::frontend::test {

// Those that gantry/ir/builtins.hpp asks of every backend.
bool is_core_builtin(std::string_view name);

enum class MulAdd : std::uint8_t { Fused, Split };

// Runs a prepared kernel as a launch of one work-item. Each argument is the address of a buffer's
// contents, or of a value.
void interpret(const ir::Module& module, std::initializer_list<const void*> arguments,
               MulAdd mul_add = MulAdd::Fused);

}  // namespace gantry::frontend::test
