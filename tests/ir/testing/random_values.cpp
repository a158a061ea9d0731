// Each random choice is a statement of its own: the order in which arguments are evaluated would
// otherwise tie a seed's kernel to the compiler.
#include "random_values.hpp"

#include <array>

#include "gantry/ir/evaluate.hpp"

namespace gantry::ir::testing {

std::vector<Value> RandomValues::in_scope(const Builder::Body& body) {
  const std::size_t size = pool_.size();
  std::vector<Value> yields = body();
  pool_.resize(size);
  return yields;
}

Type RandomValues::integer() {
  return dice_.among({Type::I8, Type::I16, Type::I32, Type::I32, Type::I32, Type::I64});
}

Type RandomValues::memory_type() {
  return dice_.one_in(4) ? dice_.among({Type::F32, Type::F32, Type::F64}) : integer();
}

Type RandomValues::any_type() { return dice_.one_in(5) ? Type::Bool : memory_type(); }

Value RandomValues::make(Type type, Spread spread, unsigned depth) {
  if (depth == 0 || dice_.one_in(4)) return dice_.one_in(3) ? constant(type) : reuse(type, spread);
  Value made{};
  if (dice_.one_in(8)) {
    const std::array operands{make(Type::Bool, spread, depth - 1), make(type, spread, depth - 1),
                              make(type, spread, depth - 1)};
    made = builder_.select(operands[0], operands[1], operands[2]);
  } else if (type == Type::Bool) {
    made = make_bool(spread, depth - 1);
  } else if (dice_.one_in(5)) {
    made = convert(make(any_type(), spread, depth - 1), type);
  } else {
    made = is_float(type) ? make_float(type, spread, depth - 1)
                          : make_integer(type, spread, depth - 1);
  }
  add(made, spread);
  return made;
}

Value RandomValues::without_nan(Value value) {
  const Type type = builder_.type_of(value);
  if (!is_float(type)) return value;
  const Value is_number = builder_.binary(Op::FloatEqual, value, value);
  return builder_.select(is_number, value, builder_.constant(type, 0));
}

Value RandomValues::fingerprint(Value value) {
  const Type type = builder_.type_of(value);
  if (is_float(type)) {
    value = builder_.convert(Op::Bitcast, without_nan(value), integer_type(bit_width(type)));
  }
  return builder_.resize(value, Type::I64, false);
}

Value RandomValues::constant(Type type) {
  const std::uint64_t sign = std::uint64_t{1} << (bit_width(type) - 1);
  const std::uint64_t bits = dice_.among<std::uint64_t>(
      {0, 1, 1, 2, 8, ~std::uint64_t{0}, sign, sign - 1, dice_.below(20), dice_.bits()});
  if (!is_float(type) || dice_.one_in(4)) return builder_.constant(type, bits);
  return builder_.constant(type, evaluate(Op::SignedToFloat, Type::I64, type, std::array{bits}));
}

// Favours recent values, so that expressions build on each other.
Value RandomValues::reuse(Type type, Spread spread) {
  for (int attempt = 0; attempt < 12; ++attempt) {
    const std::size_t reach =
        dice_.one_in(2) ? pool_.size() : std::min<std::size_t>(pool_.size(), 8);
    const Entry entry = pool_[pool_.size() - 1 - dice_.below(reach)];
    const bool fits = builder_.type_of(entry.value) == type || attempt >= 6;
    if (fits && entry.spread <= spread) return convert(entry.value, type);
  }
  return constant(type);
}

Value RandomValues::convert(Value value, Type type) {
  const Type from = builder_.type_of(value);
  if (from == type) return value;
  const bool is_signed = dice_.one_in(2);
  if (type == Type::Bool) {
    const Value bits = fingerprint(value);
    const Value bit =
        builder_.binary(Op::And, bits, builder_.constant(Type::I64, is_signed ? 1 : 4));
    return builder_.binary(Op::NotEqual, bit, builder_.constant(Type::I64, 0));
  }
  if (!is_float(from) && !is_float(type)) return builder_.resize(value, type, is_signed);
  if (is_float(from) && is_float(type)) return builder_.convert(Op::FloatConvert, value, type);
  if (bit_width(from) == bit_width(type) && dice_.one_in(4)) {
    return builder_.convert(Op::Bitcast, without_nan(value), type);
  }
  if (is_float(from)) {
    return builder_.convert(is_signed ? Op::FloatToSigned : Op::FloatToUnsigned, value, type);
  }
  if (from == Type::Bool) value = builder_.resize(value, Type::I32, is_signed);
  return builder_.convert(is_signed ? Op::SignedToFloat : Op::UnsignedToFloat, value, type);
}

Value RandomValues::make_bool(Spread spread, unsigned depth) {
  if (dice_.one_in(6)) return builder_.logical_not(make(Type::Bool, spread, depth));
  const Type type = any_type();
  const Op op = type == Type::Bool
                    ? dice_.among({Op::And, Op::Or, Op::Xor, Op::Equal, Op::NotEqual})
                : is_float(type) ? dice_.between(Op::FloatEqual, Op::FloatLessEqual)
                                 : dice_.between(Op::Equal, Op::UnsignedLessEqual);
  const Value left = make(type, spread, depth);
  return builder_.binary(op, left, make(type, spread, depth));
}

Value RandomValues::make_integer(Type type, Spread spread, unsigned depth) {
  const Op op = dice_.between(Op::Add, dice_.one_in(2) ? Op::Mul : Op::Xor);
  // Sign-extended bytes cannot overflow a wider type.
  const bool no_signed_wrap = op <= Op::Mul && type != Type::I8 && dice_.one_in(4);
  const auto operand = [&] {
    return builder_.resize(make(no_signed_wrap ? Type::I8 : type, spread, depth), type, true);
  };
  const Value left = operand();
  const Value right = operand();
  if (is_division(op)) return builder_.divide(op, left, right);
  if (op >= Op::ShiftLeft && op <= Op::UnsignedShiftRight) return builder_.shift(op, left, right);
  return builder_.binary(op, left, right, no_signed_wrap);
}

Value RandomValues::make_float(Type type, Spread spread, unsigned depth) {
  const Op op = dice_.between(Op::FloatAdd, Op::FloatMulAdd);
  Instruction instruction{.op = op};
  const unsigned arity = op == Op::FloatNegate ? 1 : op == Op::FloatMulAdd ? 3 : 2;
  while (instruction.operands.size() < arity) {
    // On bytes, a multiply-add is exact whether or not it is fused.
    instruction.operands.push_back(op == Op::FloatMulAdd
                                       ? convert(make(Type::I8, spread, depth), type)
                                       : make(type, spread, depth));
  }
  return builder_.append(std::move(instruction), type);
}

}  // namespace gantry::ir::testing
