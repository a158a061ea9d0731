// What GLSL has no operator for, or computes too roughly.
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

Value signed_remainder(Builder& builder, Value dividend, Value divisor) {
  const Value quotient = builder.binary(Op::SignedDiv, dividend, divisor);
  return builder.binary(Op::Sub, dividend, builder.binary(Op::Mul, quotient, divisor));
}

// Switches on the number of the arm.
std::vector<Value> narrow_switch(Builder& builder, Instruction choice) {
  Value arm = builder.constant(Type::I32, choice.cases.size());
  for (std::size_t i = 0; i < choice.cases.size(); ++i) {
    for (const std::uint64_t bits : std::exchange(choice.cases[i], {i})) {
      const Value matches =
          builder.binary(Op::Equal, choice.operands[0], builder.constant(Type::I64, bits));
      arm = builder.select(matches, builder.constant(Type::I32, i), arm);
    }
  }
  choice.operands = {arm};
  return append_again(builder, std::move(choice));
}

}  // namespace

void replace_missing_arithmetic(ir::Module& module, const Target& target) {
  const auto expand = [&](Builder& builder, const Instruction& instruction) -> ir::Expansion {
    const std::vector<Value>& in = instruction.operands;
    if (instruction.op == Op::SignedRem)
      return std::vector{signed_remainder(builder, in[0], in[1])};
    if (instruction.op == Op::Switch && builder.type_of(in[0]) == Type::I64) {
      return narrow_switch(builder, instruction);
    }
    const bool is_root = instruction.op == Op::Builtin && instruction.name.starts_with("sqrt.");
    if (instruction.op != Op::FloatDiv && !is_root) return std::nullopt;
    const Type type = builder.type_of(in[0]);
    if (target.divides_exactly || (module.relaxed_math && type == Type::F32)) return std::nullopt;
    return std::vector{
        builder.append(builtin_call(is_root ? "exact_sqrt" : "exact_divide", in), type)};
  };
  ir::expand_instructions(module.functions.front(), expand);
}

}  // namespace gantry::vulkan
