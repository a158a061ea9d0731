// Arithmetic that the IR defines and the GPU languages lack.
#include <algorithm>
#include <bit>
#include <cmath>

#include "gpu/passes.hpp"

namespace gantry::ir {
namespace {

bool computes_with_floats(Op op) {
  return is_float_arithmetic(op) || (op >= Op::FloatEqual && op <= Op::FloatLessEqual) ||
         (op >= Op::FloatConvert && op <= Op::FloatToUnsigned);
}

Expansion compute_in_single(Builder& builder, const Instruction& instruction) {
  if (!computes_with_floats(instruction.op)) return std::nullopt;
  const Type from = builder.type_of(instruction.operands.front());
  const Type to = builder.type_of(instruction.result());
  if (from != Type::F16 && to != Type::F16) return std::nullopt;
  const bool widens_to_double = from == Type::F16 && to == Type::F64;
  if (instruction.op == Op::FloatConvert && !widens_to_double) return std::nullopt;

  Instruction wide{.op = instruction.op, .operands = instruction.operands};
  if (from == Type::F16) {
    for (Value& operand : wide.operands) {
      operand = builder.convert(Op::FloatConvert, operand, Type::F32);
    }
  }
  if (to != Type::F16) return std::vector{builder.append(std::move(wide), to)};
  const Value single = builder.append(std::move(wide), Type::F32);
  return std::vector{builder.convert(Op::FloatConvert, single, Type::F16)};
}

Value float_constant(Builder& builder, Type type, double number) {
  return builder.constant(type, type == Type::F64
                                    ? std::bit_cast<std::uint64_t>(number)
                                    : std::bit_cast<std::uint32_t>(static_cast<float>(number)));
}

struct IntegerRange {
  std::uint64_t lowest;
  std::uint64_t highest;
};

IntegerRange range_of(Type type, bool is_signed) {
  const std::uint64_t highest = as_unsigned(type, ~std::uint64_t{0}) >> (is_signed ? 1 : 0);
  return {.lowest = is_signed ? ~highest : 0, .highest = highest};
}

// Converts, then replaces the result where `number` is out of range or NaN.
Value convert_and_patch(Builder& builder, Op op, Value number, Type to) {
  const bool is_signed = op == Op::FloatToSigned;
  const Type from = builder.type_of(number);
  const IntegerRange range = range_of(to, is_signed);
  const double past_highest = std::ldexp(1.0, static_cast<int>(std::bit_width(range.highest)));

  Value result = builder.convert(op, number, to);
  const auto patch = [&](Op comparison, Value left, Value right, std::uint64_t otherwise) {
    const Value holds = builder.binary(comparison, left, right);
    result = builder.select(holds, result, builder.constant(to, otherwise));
  };
  patch(Op::FloatLess, number, float_constant(builder, from, past_highest), range.highest);
  // NaN fails every comparison, so the last patch decides it.
  patch(Op::FloatLess, float_constant(builder, from, is_signed ? -past_highest : 0), number,
        range.lowest);
  if (is_signed) patch(Op::FloatEqual, number, number, 0);
  return result;
}

Value clamp_and_truncate(Builder& builder, Value wide, bool is_signed, IntegerRange range,
                         Type to) {
  wide = builder.binary(is_signed ? Op::SignedMin : Op::UnsignedMin, wide,
                        builder.constant(Type::I32, range.highest));
  if (is_signed) {
    wide = builder.binary(Op::SignedMax, wide, builder.constant(Type::I32, range.lowest));
  }
  return builder.convert(Op::Truncate, wide, to);
}

}  // namespace

void widen_halves(Function& kernel) { expand_instructions(kernel, compute_in_single); }

void saturate_conversions(Function& kernel, bool saturates_f32_to_i32) {
  expand_instructions(kernel, [&](Builder& builder, const Instruction& conversion) -> Expansion {
    const Op op = conversion.op;
    if (op != Op::FloatToSigned && op != Op::FloatToUnsigned) return std::nullopt;
    const Value number = conversion.operands.front();
    const Type to = builder.type_of(conversion.result());
    const Type wide = std::max(to, Type::I32);
    const bool is_native =
        saturates_f32_to_i32 && builder.type_of(number) == Type::F32 && wide == Type::I32;
    // A signed word holds any narrow result, and CUDA converts to that for less.
    const Op wide_op = is_native && to != wide ? Op::FloatToSigned : op;
    const Value result = is_native ? builder.convert(wide_op, number, wide)
                                   : convert_and_patch(builder, op, number, wide);
    if (to == wide) return std::vector{result};
    return std::vector{clamp_and_truncate(builder, result, wide_op == Op::FloatToSigned,
                                          range_of(to, op == Op::FloatToSigned), to)};
  });
}

}  // namespace gantry::ir
