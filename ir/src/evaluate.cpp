#include "gantry/ir/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace gantry::ir {
namespace {

using Bits = std::uint64_t;

constexpr Bits kHalfSign = 0x8000;
constexpr Bits kHalfInfinity = 0x7c00;
constexpr Bits kHalfNan = 0x7e00;

double half_to_double(Bits bits) {
  const Bits unsigned_bits = bits & ~kHalfSign;
  const int exponent = std::max(static_cast<int>(unsigned_bits >> 10), 1);
  const auto significand = static_cast<double>(unsigned_bits - (Bits(exponent - 1) << 10));
  double magnitude = std::ldexp(significand, exponent - 25);
  if (unsigned_bits == kHalfInfinity) magnitude = std::numeric_limits<double>::infinity();
  if (unsigned_bits > kHalfInfinity) magnitude = std::numeric_limits<double>::quiet_NaN();
  return (bits & kHalfSign) != 0 ? -magnitude : magnitude;
}

Bits double_to_half(double value) {
  const Bits sign = std::signbit(value) ? kHalfSign : 0;
  if (std::isnan(value)) return sign | kHalfNan;
  const double magnitude = std::min(std::abs(value), 0x1p16);
  const int exponent = std::ilogb(std::max(magnitude, 0x1p-14)) + 15;
  // A significand that rounds up to 2^11 carries into the exponent, and so at last to infinity.
  const auto significand = static_cast<Bits>(std::nearbyint(std::ldexp(magnitude, 25 - exponent)));
  return sign | ((Bits(exponent - 1) << 10) + significand);
}

float to_single(Bits bits) { return std::bit_cast<float>(static_cast<std::uint32_t>(bits)); }

double to_real(Type type, Bits bits) {
  if (type == Type::F16) return half_to_double(bits);
  return type == Type::F32 ? to_single(bits) : std::bit_cast<double>(bits);
}

template <typename Number>
Bits round_to(Type type, Number value) {
  if (type == Type::F16) return double_to_half(static_cast<double>(value));
  if (type == Type::F32) return std::bit_cast<std::uint32_t>(static_cast<float>(value));
  return std::bit_cast<Bits>(static_cast<double>(value));
}

Bits sign_bit(Type type) { return Bits{1} << (bit_width(type) - 1); }

Bits evaluate_integer(Op op, Type type, Bits a, Bits b) {
  const std::int64_t signed_a = as_signed(type, a);
  const std::int64_t signed_b = as_signed(type, b);
  // What Builder::divide and Builder::shift make of operands out of range.
  const std::int64_t divisor = b == 0 || (a == sign_bit(type) && signed_b == -1) ? 1 : signed_b;
  const Bits count = b & (bit_width(type) - 1);
  switch (op) {
    case Op::Add:
    case Op::Offset: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::SignedDiv: return signed_a / divisor;
    case Op::UnsignedDiv: return a / std::max(b, Bits{1});
    case Op::SignedRem: return signed_a % divisor;
    case Op::UnsignedRem: return a % std::max(b, Bits{1});
    case Op::SignedMin: return std::min(signed_a, signed_b);
    case Op::SignedMax: return std::max(signed_a, signed_b);
    case Op::UnsignedMin: return std::min(a, b);
    case Op::UnsignedMax: return std::max(a, b);
    case Op::ShiftLeft: return a << count;
    case Op::SignedShiftRight: return signed_a >> count;
    case Op::UnsignedShiftRight: return a >> count;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    default: return a ^ b;
  }
}

// A double has over twice the precision of the narrower types, so rounding twice does no harm.
Bits evaluate_float(Op op, Type type, std::span<const Bits> operands) {
  if (op == Op::FloatNegate) return operands[0] ^ sign_bit(type);
  const double a = to_real(type, operands[0]);
  const double b = to_real(type, operands[1]);
  switch (op) {
    case Op::FloatAdd: return round_to(type, a + b);
    case Op::FloatSub: return round_to(type, a - b);
    case Op::FloatMul: return round_to(type, a * b);
    case Op::FloatDiv: return round_to(type, a / b);
    default:
      if (type != Type::F32) return round_to(type, std::fma(a, b, to_real(type, operands[2])));
      return round_to(
          type, std::fma(to_single(operands[0]), to_single(operands[1]), to_single(operands[2])));
  }
}

bool evaluate_comparison(Op op, Type type, Bits a, Bits b) {
  switch (op) {
    case Op::Equal: return a == b;
    case Op::NotEqual: return a != b;
    case Op::SignedLess: return as_signed(type, a) < as_signed(type, b);
    case Op::SignedLessEqual: return as_signed(type, a) <= as_signed(type, b);
    case Op::UnsignedLess: return a < b;
    case Op::UnsignedLessEqual: return a <= b;
    case Op::FloatEqual: return to_real(type, a) == to_real(type, b);
    case Op::FloatNotEqual: return to_real(type, a) != to_real(type, b);
    case Op::FloatLess: return to_real(type, a) < to_real(type, b);
    default: return to_real(type, a) <= to_real(type, b);
  }
}

Bits saturate_signed(Type type, double value) {
  const auto limit = static_cast<double>(sign_bit(type));
  if (std::isnan(value)) return 0;
  if (value >= limit) return sign_bit(type) - 1;
  return static_cast<std::int64_t>(std::max(value, -limit));
}

Bits saturate_unsigned(Type type, double value) {
  if (value >= 2 * static_cast<double>(sign_bit(type))) return ~Bits{0};
  return value > 0 ? static_cast<Bits>(value) : 0;
}

Bits evaluate_conversion(Op op, Type from, Type to, Bits bits) {
  switch (op) {
    case Op::SignExtend: return as_signed(from, bits);
    case Op::FloatConvert: return round_to(to, to_real(from, bits));
    case Op::SignedToFloat: return round_to(to, as_signed(from, bits));
    case Op::UnsignedToFloat: return round_to(to, bits);
    case Op::FloatToSigned: return saturate_signed(to, to_real(from, bits));
    case Op::FloatToUnsigned: return saturate_unsigned(to, to_real(from, bits));
    default: return bits;
  }
}

}  // namespace

std::uint64_t evaluate(Op op, Type source, Type result, std::span<const std::uint64_t> operands) {
  if (op == Op::Select) return operands[operands[0] != 0 ? 1 : 2];
  if (is_float_arithmetic(op)) return evaluate_float(op, source, operands);
  if (is_comparison(op)) return evaluate_comparison(op, source, operands[0], operands[1]) ? 1 : 0;
  return as_unsigned(result, is_conversion(op)
                                 ? evaluate_conversion(op, source, result, operands[0])
                                 : evaluate_integer(op, source, operands[0], operands[1]));
}

}  // namespace gantry::ir
