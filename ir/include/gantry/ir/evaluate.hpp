// What the arithmetic of the IR computes, bit for bit.
#pragma once

#include <cstdint>
#include <span>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

// Whether the result follows from the bits of the operands alone.
constexpr bool can_evaluate(Op op) {
  return (op >= Op::Add && op <= Op::Bitcast) || op == Op::Offset;
}

// `source` is the type of the first operand. All bits are zero-extended, as in Op::Constant.
// FloatMulAdd is fused. The thread must have the default floating-point environment.
std::uint64_t evaluate(Op op, Type source, Type result, std::span<const std::uint64_t> operands);

}  // namespace gantry::ir
