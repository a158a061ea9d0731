// What Mesa's compilers get wrong.
#include <optional>
#include <utility>

#include "compiler/passes.hpp"
#include "compiler/rewriting.hpp"

namespace gantry::vulkan {
namespace {

using ir::Builder;
using ir::Instruction;
using ir::Op;
using ir::Type;
using ir::Value;

// Flipping the top bits turns signed order into unsigned order.
Value compare_without_sign(Builder& builder, Op op, Value left, Value right) {
  const Value top = builder.constant(Type::I64, std::uint64_t{1} << 63);
  const Value flipped_left = builder.binary(Op::Xor, left, top);
  const Value flipped_right = builder.binary(Op::Xor, right, top);
  const Op order = op == Op::SignedLessEqual ? Op::UnsignedLessEqual : Op::UnsignedLess;
  const Value is_less = builder.binary(order, flipped_left, flipped_right);
  if (op == Op::SignedMin) return builder.select(is_less, left, right);
  return op == Op::SignedMax ? builder.select(is_less, right, left) : is_less;
}

}  // namespace

void avoid_mesa_faults(ir::Module& module) {
  const auto expand = [&](Builder& builder, const Instruction& instruction) -> ir::Expansion {
    const std::vector<Value>& in = instruction.operands;
    switch (instruction.op) {
      case Op::Constant: {
        const Type type = builder.type_of(instruction.result());
        if (!ir::is_float(type) || instruction.immediate != 0) return std::nullopt;
        return std::vector{hidden_zero(builder, type)};
      }
      case Op::SignedLess:
      case Op::SignedLessEqual:
      case Op::SignedMin:
      case Op::SignedMax:
        if (builder.type_of(in[0]) != Type::I64) return std::nullopt;
        return std::vector{compare_without_sign(builder, instruction.op, in[0], in[1])};
      case Op::SignedToFloat:
      case Op::UnsignedToFloat:
        if (builder.type_of(in[0]) != Type::I64) return std::nullopt;
        return std::vector{disguised(builder, append_again(builder, instruction).front())};
      case Op::Atomic: {
        Instruction changed = instruction;
        changed.operands.back() = disguised(builder, in.back());
        return append_again(builder, std::move(changed));
      }
      default: return std::nullopt;
    }
  };
  ir::expand_instructions(module.functions.front(), expand);
}

}  // namespace gantry::vulkan
