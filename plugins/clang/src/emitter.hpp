// C's operations on scalars and vectors, as IR. Knows nothing of Clang.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "gantry/ir/builder.hpp"

namespace gantry::frontend {

using ir::Op;
using ir::Type;
using ir::Value;

// A scalar, or the components of a vector. Empty for void.
using Values = std::vector<Value>;

// A scalar or vector type of C.
struct Shape {
  Type type = Type::I32;
  bool is_signed = false;
  unsigned width = 1;
};

enum class Comparison : std::uint8_t { Less, Greater, LessEqual, GreaterEqual, Equal, NotEqual };
enum class Rounding : std::uint8_t { Default, ToEven, ToZero, Up, Down };

// A scalar stands for every component.
inline Value component(const Values& values, unsigned index) {
  return values[values.size() == 1 ? 0 : index];
}

template <typename Make>
Values each_component(unsigned width, const Make& make) {
  Values values;
  values.reserve(width);
  for (unsigned index = 0; index < width; ++index) values.push_back(make(index));
  return values;
}

// The alignment of an address `offset` bytes past one that has `alignment`.
constexpr std::uint64_t alignment_at(std::uint64_t alignment, std::uint64_t offset) {
  const std::uint64_t both = alignment | offset;
  return both & (0 - both);
}

// The part of a built-in's name that follows the dot: "f32", "u8", "f64x3".
std::string type_suffix(Shape shape);

class Emitter : public ir::Builder {
 public:
  using Builder::Builder;

  // Emits `body` although the source may skip it, so its signed arithmetic may wrap.
  Values speculate(const Body& body);
  Value binary(Op op, Value left, Value right, bool no_signed_wrap = false) {
    return Builder::binary(op, left, right, no_signed_wrap && !is_speculating_);
  }

  Value zero(Type type) { return constant(type, 0); }
  // A constant of the same type as `like`.
  Value constant_like(Value like, std::uint64_t bits) { return constant(type_of(like), bits); }

  Value compare(Comparison comparison, Value left, Value right, bool is_signed);
  Value is_nonzero(Value value);
  Value top_bit(Value value);
  // A Bool as C gives it: 1 in a scalar, all ones in a vector.
  Value truth(Value condition, Shape shape) {
    return resize(condition, shape.type, shape.width > 1);
  }
  Value minimum(Value left, Value right, bool is_signed);
  Value maximum(Value left, Value right, bool is_signed);
  Value negate(Value value, bool no_signed_wrap = false);
  Value complement(Value value) { return binary(Op::Xor, value, constant_like(value, ~0ULL)); }
  Value multiply_add(Value left, Value right, Value addend);

  // A cast, or a convert_ function.
  Value cast(Value value, Shape from, Shape to, Rounding rounding = Rounding::Default);
  // Clamps an integer to the range of `to`.
  Value saturate(Value value, Shape from, Shape to);
  Value bitcast(Value value, Type type);
  Value bits_of(Value value) { return bitcast(value, ir::integer_type(bit_width(type_of(value)))); }
  // The same bytes as another shape, padded with zeros.
  Values reinterpret(const Values& values, Shape to);

  // Calls "<function>.<type_suffix(shape)>". Halves are computed as floats.
  Values call_builtin(std::string_view function, Shape shape, Values operands,
                      std::span<const Type> result_types);
  // For a function whose first operand and result are scalars of one float type.
  Value call_float_builtin(std::string_view function, const Values& operands);

  Value offset_by(Value pointer, std::uint64_t bytes);
  // `pointer` plus `index` elements of `size` bytes.
  Value element(Value pointer, Value index, bool is_signed, std::int64_t size);
  Values load_vector(Shape shape, Value pointer, std::uint64_t alignment, bool is_volatile = false);
  void store_vector(Value pointer, Values values, std::uint64_t alignment,
                    bool is_volatile = false);
  // Runs `body` for `first`, `first + step` and so on, below `end`. All are I64.
  void for_range(Value first, Value end, Value step, const std::function<void(Value)>& body);

 private:
  Value to_float(Value value, Shape from, Type to, Rounding rounding);
  Value widen_half(Value value);

  bool is_speculating_ = false;
};

}  // namespace gantry::frontend
