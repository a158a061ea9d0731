#include "emitter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "gantry/ir/gpu/rewrite.hpp"

namespace gantry::frontend {
namespace {

// The bits of an integer type that are not its sign.
unsigned value_bits(Shape shape) { return bit_width(shape.type) - (shape.is_signed ? 1 : 0); }

std::uint64_t highest_value(Shape shape) { return ~std::uint64_t{0} >> (64 - value_bits(shape)); }

// `type` is F32 or F64.
std::uint64_t float_bits(Type type, double value) {
  return type == Type::F64 ? std::bit_cast<std::uint64_t>(value)
                           : std::bit_cast<std::uint32_t>(static_cast<float>(value));
}

}  // namespace

std::string type_suffix(Shape shape) {
  const char kind = is_float(shape.type) ? 'f' : shape.is_signed ? 'i' : 'u';
  const std::string scalar = kind + std::to_string(bit_width(shape.type));
  return shape.width == 1 ? scalar : scalar + 'x' + std::to_string(shape.width);
}

Values Emitter::speculate(const Body& body) {
  const bool outer = std::exchange(is_speculating_, true);
  Values results = body();
  is_speculating_ = outer;
  return results;
}

Value Emitter::compare(Comparison comparison, Value left, Value right, bool is_signed) {
  const auto pick = [&](Op for_floats, Op for_signed, Op for_unsigned) {
    return is_float(type_of(left)) ? for_floats : is_signed ? for_signed : for_unsigned;
  };
  const Op less = pick(Op::FloatLess, Op::SignedLess, Op::UnsignedLess);
  const Op less_equal = pick(Op::FloatLessEqual, Op::SignedLessEqual, Op::UnsignedLessEqual);
  switch (comparison) {
    case Comparison::Less: return binary(less, left, right);
    case Comparison::Greater: return binary(less, right, left);
    case Comparison::LessEqual: return binary(less_equal, left, right);
    case Comparison::GreaterEqual: return binary(less_equal, right, left);
    case Comparison::Equal: return binary(pick(Op::FloatEqual, Op::Equal, Op::Equal), left, right);
    default: return binary(pick(Op::FloatNotEqual, Op::NotEqual, Op::NotEqual), left, right);
  }
}

Value Emitter::is_nonzero(Value value) {
  if (type_of(value) == Type::Bool) return value;
  return compare(Comparison::NotEqual, value, constant_like(value, 0), false);
}

Value Emitter::top_bit(Value value) {
  const Value bits = bits_of(value);
  return binary(Op::SignedLess, bits, constant_like(bits, 0));
}

Value Emitter::minimum(Value left, Value right, bool is_signed) {
  if (is_float(type_of(left))) return call_float_builtin("fmin", {left, right});
  return binary(is_signed ? Op::SignedMin : Op::UnsignedMin, left, right);
}

Value Emitter::maximum(Value left, Value right, bool is_signed) {
  if (is_float(type_of(left))) return call_float_builtin("fmax", {left, right});
  return binary(is_signed ? Op::SignedMax : Op::UnsignedMax, left, right);
}

Value Emitter::negate(Value value, bool no_signed_wrap) {
  const Type type = type_of(value);
  if (is_float(type)) return append({.op = Op::FloatNegate, .operands = {value}}, type);
  return binary(Op::Sub, zero(type), value, no_signed_wrap);
}

Value Emitter::multiply_add(Value left, Value right, Value addend) {
  return append({.op = Op::FloatMulAdd, .operands = {left, right, addend}}, type_of(left));
}

Value Emitter::cast(Value value, Shape from, Shape to, Rounding rounding) {
  if (from.type == to.type) return value;
  if (to.type == Type::Bool) return is_nonzero(value);
  if (from.type == Type::Bool) return cast(resize(value, Type::I32, false), {Type::I32, true}, to);
  if (is_pointer(from.type)) return resize(bits_of(value), to.type, false);
  if (is_pointer(to.type)) return bitcast(resize(value, Type::I64, from.is_signed), to.type);
  if (is_float(to.type)) return to_float(value, from, to.type, rounding);
  if (is_integer(from.type)) return resize(value, to.type, from.is_signed);

  if (rounding == Rounding::ToEven) value = call_float_builtin("rint", {value});
  if (rounding == Rounding::Up) value = call_float_builtin("ceil", {value});
  if (rounding == Rounding::Down) value = call_float_builtin("floor", {value});
  return convert(to.is_signed ? Op::FloatToSigned : Op::FloatToUnsigned, value, to.type);
}

// Rounds to nearest, then steps to the neighbour if that went the wrong way.
Value Emitter::to_float(Value value, Shape from, Type to, Rounding rounding) {
  const Op op = is_float(from.type) ? Op::FloatConvert
                : from.is_signed    ? Op::SignedToFloat
                                    : Op::UnsignedToFloat;
  const Value nearest = convert(op, value, to);
  const bool is_exact = bit_width(from.type) < bit_width(to);
  if (is_exact || rounding == Rounding::Default || rounding == Rounding::ToEven) return nearest;

  const Value back = cast(nearest, {to}, from);
  Value too_high = compare(Comparison::Greater, back, value, from.is_signed);
  Value too_low = compare(Comparison::Less, back, value, from.is_signed);
  if (is_integer(from.type)) {  // Converting back saturates, which hides a step out of range.
    const Value wide = widen_half(nearest);
    const double end = std::ldexp(1.0, static_cast<int>(value_bits(from)));
    const Value limit = constant_like(wide, float_bits(type_of(wide), end));
    too_high = binary(Op::Or, too_high, binary(Op::FloatLessEqual, limit, wide));
    too_low = binary(Op::Or, too_low, binary(Op::FloatLess, wide, negate(limit)));
  }

  const Value bits = bits_of(nearest);
  const Value is_negative = top_bit(bits);
  const Value inwards = constant_like(bits, ~0ULL);
  const Value outwards = constant_like(bits, 1);
  const auto step_if = [&](Value condition, Value step) {
    return bitcast(select(condition, binary(Op::Add, bits, step), bits), to);
  };
  if (rounding == Rounding::Up) return step_if(too_low, select(is_negative, inwards, outwards));
  if (rounding == Rounding::Down) return step_if(too_high, select(is_negative, outwards, inwards));
  return step_if(select(is_negative, too_low, too_high), inwards);
}

Value Emitter::saturate(Value value, Shape from, Shape to) {
  const bool narrows = value_bits(to) < value_bits(from);
  if (from.is_signed && (narrows || !to.is_signed)) {
    value = maximum(value, constant(from.type, to.is_signed ? ~highest_value(to) : 0), true);
  }
  if (narrows) value = minimum(value, constant(from.type, highest_value(to)), from.is_signed);
  return value;
}

Value Emitter::bitcast(Value value, Type type) {
  return type_of(value) == type ? value : convert(Op::Bitcast, value, type);
}

Values Emitter::reinterpret(const Values& values, Shape to) {
  const Type from = type_of(values.front());
  const std::uint64_t bytes = std::uint64_t{to.width} * byte_size(to.type);
  Values source = values;
  source.resize(align_up(bytes, byte_size(from)) / byte_size(from), zero(from));
  Values regrouped = ir::regroup(*this, source, to.type);
  regrouped.resize(to.width);
  return regrouped;
}

Value Emitter::widen_half(Value value) {
  return type_of(value) == Type::F16 ? convert(Op::FloatConvert, value, Type::F32) : value;
}

Values Emitter::call_builtin(std::string_view function, Shape shape, Values operands,
                             std::span<const Type> result_types) {
  if (shape.type == Type::F16) shape.type = Type::F32;
  for (Value& operand : operands) operand = widen_half(operand);
  std::vector<Type> computed_types(result_types.begin(), result_types.end());
  std::ranges::replace(computed_types, Type::F16, Type::F32);

  ir::Instruction call{.op = Op::Builtin,
                       .operands = std::move(operands),
                       .name = std::string(function) + '.' + type_suffix(shape)};
  const Values results = append(std::move(call), computed_types).results;
  return each_component(results.size(), [&](unsigned index) {
    return cast(results[index], {computed_types[index]}, {result_types[index]});
  });
}

Value Emitter::call_float_builtin(std::string_view function, const Values& operands) {
  const Type type = type_of(operands.front());
  return call_builtin(function, {type}, operands, {&type, 1}).front();
}

Value Emitter::offset_by(Value pointer, std::uint64_t bytes) {
  return bytes == 0 ? pointer : offset(pointer, constant(Type::I64, bytes));
}

Value Emitter::element(Value pointer, Value index, bool is_signed, std::int64_t size) {
  const Value wide = resize(index, Type::I64, is_signed);
  if (size == 1) return offset(pointer, wide);
  return offset(pointer, binary(Op::Mul, wide, constant(Type::I64, size), true));
}

Values Emitter::load_vector(Shape shape, Value pointer, std::uint64_t alignment, bool is_volatile) {
  const bool is_bool = shape.type == Type::Bool;
  const std::vector<Type> types(shape.width, is_bool ? Type::I8 : shape.type);
  ir::Instruction access{
      .op = Op::Load, .operands = {pointer}, .immediate = alignment, .is_volatile = is_volatile};
  const Values values = append(std::move(access), types).results;
  return is_bool ? Values{is_nonzero(values.front())} : values;
}

void Emitter::store_vector(Value pointer, Values values, std::uint64_t alignment,
                           bool is_volatile) {
  if (type_of(values.front()) == Type::Bool) values = {resize(values.front(), Type::I8, false)};
  values.insert(values.begin(), pointer);
  append({.op = Op::Store,
          .operands = std::move(values),
          .immediate = alignment,
          .is_volatile = is_volatile});
}

void Emitter::for_range(Value first, Value end, Value step,
                        const std::function<void(Value)>& body) {
  loop({first}, [&](std::span<const Value> parameters) {
    const Value index = parameters.front();
    break_if(binary(Op::UnsignedLessEqual, end, index));
    body(index);
    return Values{binary(Op::Add, index, step)};
  });
}

}  // namespace gantry::frontend
