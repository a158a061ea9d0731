// Tells debuggers and profilers which source line each machine instruction comes from.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "gantry/ir/module.hpp"

namespace gantry::cpu {

// Gives `location` to what the builder makes from now on, in its current function.
void mark_source_line(llvm::IRBuilderBase& builder, const ir::Module& prepared,
                      ir::Location location);

}  // namespace gantry::cpu
