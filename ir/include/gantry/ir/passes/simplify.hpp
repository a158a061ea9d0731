// Rewrites a function into a smaller one that computes the same bits. It folds constants, loads of
// constant data and algebraic identities, merges repeated pure instructions, resolves conditions
// that are constant or already tested, turns an If of a few cheap instructions into Selects, and
// drops loop parameters that never change and all dead code. No load is moved or merged.
//
// Afterwards, instructions without operands stand first in the function, each once; a constant is
// the right operand of a commutative operation; and a constant Offset is the outermost.
#pragma once

#include <span>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

void simplify(Function& function, std::span<const Constant> constants);

}  // namespace gantry::ir
