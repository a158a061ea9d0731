// IR to machine code.
#pragma once

#include <llvm/IR/Module.h>

#include <string>

#include "gantry/ir/module.hpp"
#include "gantry/plugin/compiler.h"
#include "kernel_abi.hpp"
#include "target.hpp"

namespace gantry::cpu {

// Adds one kernel's entries to `module`.
CodeHeader generate_kernel(llvm::Module& module, const Target& target, ir::Module program,
                           const gantry_kernel_info& kernel, gantry_facts facts);

// Gives a CodeHeader and an object.
std::string compile_kernel(const gantry_compile_request& request);

}  // namespace gantry::cpu
