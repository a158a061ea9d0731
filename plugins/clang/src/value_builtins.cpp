#include <algorithm>
#include <array>
#include <utility>

#include "builtin_calls.hpp"

namespace gantry::frontend {
namespace {

// These stay named calls, one for each component.
constexpr std::array kNamedByComponent = std::to_array<std::string_view>({
    "acos",       "acosh",   "acospi", "add_sat", "asin",      "asinh",  "asinpi",    "atan",
    "atan2",      "atan2pi", "atanh",  "atanpi",  "cbrt",      "ceil",   "clz",       "copysign",
    "cos",        "cosh",    "cospi",  "degrees", "erf",       "erfc",   "exp",       "exp10",
    "exp2",       "expm1",   "fabs",   "fdim",    "floor",     "fma",    "fmax",      "fmin",
    "fmod",       "fract",   "frexp",  "hadd",    "hypot",     "ilogb",  "ldexp",     "lgamma",
    "lgamma_r",   "log",     "log10",  "log1p",   "log2",      "logb",   "mad_hi",    "mad_sat",
    "maxmag",     "minmag",  "mix",    "modf",    "mul_hi",    "nan",    "nextafter", "popcount",
    "pow",        "pown",    "powr",   "radians", "remainder", "remquo", "rhadd",     "rint",
    "rootn",      "round",   "rsqrt",  "sign",    "sin",       "sincos", "sinh",      "sinpi",
    "smoothstep", "sqrt",    "step",   "sub_sat", "tan",       "tanh",   "tanpi",     "tgamma",
    "trunc",
});

// These stay named calls that take whole vectors.
constexpr std::array kNamedByVector = std::to_array<std::string_view>({
    "cross",
    "distance",
    "dot",
    "fast_distance",
    "fast_length",
    "fast_normalize",
    "length",
    "normalize",
});

// Under -cl-fast-relaxed-math, these functions of floats are cheaper ones with this prefix.
constexpr auto kRelaxedPrefixes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cos", "native_"},
    {"exp", "native_"},
    {"exp10", "native_"},
    {"exp2", "native_"},
    {"log", "native_"},
    {"log10", "native_"},
    {"log2", "native_"},
    {"pow", "relaxed_"},
    {"powr", "native_"},
    {"sin", "native_"},
    {"sincos", "relaxed_"},
    {"tan", "native_"},
});

constexpr std::uint64_t kHalfOne = 0x3c00;
constexpr std::uint64_t kHalfQuietNan = 0x7e00;
constexpr std::uint64_t kHalfSign = 0x8000;

constexpr std::array<std::pair<std::string_view, Comparison>, 6> kComparisons = {{
    {"isequal", Comparison::Equal},
    {"isnotequal", Comparison::NotEqual},
    {"isgreater", Comparison::Greater},
    {"isgreaterequal", Comparison::GreaterEqual},
    {"isless", Comparison::Less},
    {"islessequal", Comparison::LessEqual},
}};

bool is_listed(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

unsigned fraction_bits(Type type) { return type == Type::F16 ? 10 : type == Type::F32 ? 23 : 52; }

std::uint64_t infinity_bits(Type type) {
  const std::uint64_t all_but_sign = ~std::uint64_t{0} >> (65 - bit_width(type));
  return all_but_sign >> fraction_bits(type) << fraction_bits(type);
}

// The relational functions, as a Bool.
std::optional<Value> test_floats(Emitter& emit, std::string_view name, Value x, Value y) {
  for (const auto& [function, comparison] : kComparisons) {
    if (name == function) return emit.compare(comparison, x, y, false);
  }
  const Type type = emit.type_of(x);
  const auto is_nan = [&](Value value) { return emit.binary(Op::FloatNotEqual, value, value); };
  const auto magnitude_is = [&](Comparison comparison, std::uint64_t bits) {
    const Value magnitude = emit.call_float_builtin("fabs", {x});
    return emit.compare(comparison, magnitude, emit.constant(type, bits), false);
  };
  if (name == "signbit") return emit.top_bit(x);
  if (name == "isnan") return is_nan(x);
  if (name == "isinf") return magnitude_is(Comparison::Equal, infinity_bits(type));
  if (name == "isfinite") return magnitude_is(Comparison::Less, infinity_bits(type));
  if (name == "isnormal") {
    const Value is_finite = magnitude_is(Comparison::Less, infinity_bits(type));
    const std::uint64_t smallest = std::uint64_t{1} << fraction_bits(type);
    return emit.binary(Op::And, is_finite, magnitude_is(Comparison::GreaterEqual, smallest));
  }
  if (name == "islessgreater") {
    const Value is_less = emit.binary(Op::FloatLess, x, y);
    return emit.binary(Op::Or, is_less, emit.binary(Op::FloatLess, y, x));
  }
  if (name == "isordered" || name == "isunordered") {
    const Value x_is_nan = is_nan(x);
    const Value is_unordered = emit.binary(Op::Or, x_is_nan, is_nan(y));
    return name == "isordered" ? emit.logical_not(is_unordered) : is_unordered;
  }
  return std::nullopt;
}

Value next_half_after(Emitter& emit, Value x, Value y) {
  const auto bits = [&](std::uint64_t value) { return emit.constant(Type::I16, value); };
  const Value zero = emit.zero(Type::F16);
  const Value rises = emit.binary(Op::FloatLess, x, y);
  const Value shrinks = emit.binary(Op::Xor, rises, emit.binary(Op::FloatLess, zero, x));
  const Value stepped =
      emit.binary(Op::Add, emit.bits_of(x), emit.select(shrinks, bits(0xffff), bits(1)));
  const Value smallest = emit.select(rises, bits(1), bits(kHalfSign | 1));
  const Value next = emit.select(emit.binary(Op::FloatEqual, x, zero), smallest, stepped);
  const Value ordered =
      emit.select(emit.binary(Op::FloatEqual, x, y), y, emit.bitcast(next, Type::F16));
  return emit.select(*test_floats(emit, "isunordered", x, y),
                     emit.constant(Type::F16, kHalfQuietNan), ordered);
}

// One component of a function that is a few plain operations, which analyses then see through.
std::optional<Value> expand_component(Emitter& emit, const BuiltinCall& call, const Values& in) {
  const std::string_view name = call.name;
  const Shape shape = call.arguments.front().shape;
  const bool is_signed = shape.is_signed;
  if (name == "nextafter") return next_half_after(emit, in[0], in[1]);
  if (name == "nan") {
    const Value code = emit.binary(Op::And, in[0], emit.constant(Type::I16, kHalfSign - 1));
    return emit.bitcast(emit.binary(Op::Or, code, emit.constant(Type::I16, kHalfQuietNan)),
                        Type::F16);
  }
  if (name == "min") return emit.minimum(in[0], in[1], is_signed);
  if (name == "max") return emit.maximum(in[0], in[1], is_signed);
  if (name == "clamp") return emit.minimum(emit.maximum(in[0], in[1], is_signed), in[2], is_signed);
  if (name == "abs") return is_signed ? emit.maximum(in[0], emit.negate(in[0]), true) : in[0];
  if (name == "abs_diff") {
    const Value larger = emit.maximum(in[0], in[1], is_signed);
    return emit.binary(Op::Sub, larger, emit.minimum(in[0], in[1], is_signed));
  }
  if (name == "mul24") return emit.binary(Op::Mul, in[0], in[1]);
  if (name == "mad24") return emit.binary(Op::Add, emit.binary(Op::Mul, in[0], in[1]), in[2]);
  if (name == "mad") return emit.multiply_add(in[0], in[1], in[2]);
  if (name == "rotate") {
    const Value left = emit.shift(Op::ShiftLeft, in[0], in[1]);
    return emit.binary(Op::Or, left, emit.shift(Op::UnsignedShiftRight, in[0], emit.negate(in[1])));
  }
  if (name == "upsample") return emit.reinterpret({in[1], in[0]}, {call.result.type}).front();
  if (name == "select") {
    return emit.select(shape.width > 1 ? emit.top_bit(in[2]) : emit.is_nonzero(in[2]), in[1],
                       in[0]);
  }
  if (name == "bitselect") {
    const Values bits = each_component(3, [&](unsigned index) { return emit.bits_of(in[index]); });
    const Value flips = emit.binary(Op::And, emit.binary(Op::Xor, bits[0], bits[1]), bits[2]);
    return emit.bitcast(emit.binary(Op::Xor, bits[0], flips), shape.type);
  }
  if (name.starts_with("convert_")) {
    const bool saturates = name.find("_sat") != std::string_view::npos && is_integer(shape.type);
    const Value value = saturates ? emit.saturate(in[0], shape, call.result) : in[0];
    return emit.cast(value, shape, call.result, rounding_named_by(name));
  }
  if (const auto holds = test_floats(emit, name, in.front(), in.back())) {
    return emit.truth(*holds, call.result);
  }
  return std::nullopt;
}

// Component `index` of each argument that is not a pointer.
Values operands_at(const BuiltinCall& call, unsigned index) {
  Values operands;
  for (const BuiltinArgument& argument : call.arguments) {
    if (!is_pointer(argument.shape.type)) operands.push_back(argument[index]);
  }
  return operands;
}

std::string name_to_call(const BuiltinCall& call) {
  if (call.name == "fma" && call.result.type == Type::F16) return "odd_fma";
  const bool may_relax = call.is_relaxed && call.result.type == Type::F32;
  for (const auto& [function, prefix] : kRelaxedPrefixes) {
    if (may_relax && call.name == function) return std::string(prefix).append(function);
  }
  return std::string(call.name);
}

// The float just below 1 rounds to the half 1, which `fract` never gives.
Value below_one(Emitter& emit, Value half) {
  const Value is_one = emit.binary(Op::FloatEqual, half, emit.constant(Type::F16, kHalfOne));
  return emit.select(is_one, emit.constant(Type::F16, kHalfOne - 1), half);
}

Values call_by_component(Emitter& emit, const BuiltinCall& call) {
  const Shape first = call.arguments.front().shape;
  const BuiltinArgument& last = call.arguments.back();
  std::vector<Type> result_types{call.result.type};
  if (is_pointer(last.shape.type)) result_types.push_back(last.pointee.type);

  Values written;
  Values returned = each_component(call.result.width, [&](unsigned index) {
    const Values results = emit.call_builtin(name_to_call(call), {first.type, first.is_signed},
                                             operands_at(call, index), result_types);
    if (results.size() == 2) written.push_back(results.back());
    const bool is_half_fract = call.name == "fract" && first.type == Type::F16;
    return is_half_fract ? below_one(emit, results.front()) : results.front();
  });
  if (!written.empty()) emit.store_vector(last[0], written, byte_size(last.pointee.type));
  return returned;
}

// The components of the first `count` arguments, in a row.
Values joined_arguments(const BuiltinCall& call, std::size_t count) {
  Values joined;
  for (const BuiltinArgument& argument : std::span{call.arguments}.first(count)) {
    joined.insert(joined.end(), argument.values.begin(), argument.values.end());
  }
  return joined;
}

Value reduce_top_bits(Emitter& emit, Op op, const Values& values) {
  Value combined = values.front();
  for (const Value value : std::span{values}.subspan(1))
    combined = emit.binary(op, combined, value);
  return emit.truth(emit.top_bit(combined), {Type::I32});
}

Values shuffle(Emitter& emit, const Values& choices, const Values& mask) {
  return each_component(mask.size(), [&](unsigned index) {
    const Value last = emit.constant_like(mask[index], choices.size() - 1);
    const Value position = emit.binary(Op::And, mask[index], last);
    Value chosen = choices.front();
    for (std::size_t choice = 1; choice < choices.size(); ++choice) {
      const Value matches = emit.binary(Op::Equal, position, emit.constant_like(position, choice));
      chosen = emit.select(matches, choices[choice], chosen);
    }
    return chosen;
  });
}

}  // namespace

Rounding rounding_named_by(std::string_view name) {
  if (name.ends_with("_rte")) return Rounding::ToEven;
  if (name.ends_with("_rtz")) return Rounding::ToZero;
  if (name.ends_with("_rtp")) return Rounding::Up;
  if (name.ends_with("_rtn")) return Rounding::Down;
  return Rounding::Default;
}

std::optional<Values> lower_value_builtin(Emitter& emit, const BuiltinCall& call) {
  const std::string_view name = call.name;
  if (call.arguments.empty() || is_pointer(call.arguments.front().shape.type)) return std::nullopt;
  const BuiltinArgument& first = call.arguments.front();

  // Computing these in float would not give the right half.
  const bool needs_bits = call.result.type == Type::F16 && (name == "nan" || name == "nextafter");
  if ((is_listed(kNamedByComponent, name) && !needs_bits) || name.starts_with("native_") ||
      name.starts_with("half_")) {
    return call_by_component(emit, call);
  }
  if (is_listed(kNamedByVector, name)) {
    return emit.call_builtin(name, first.shape, joined_arguments(call, call.arguments.size()),
                             std::vector<Type>(call.result.width, call.result.type));
  }
  if (name == "any") return Values{reduce_top_bits(emit, Op::Or, first.values)};
  if (name == "all") return Values{reduce_top_bits(emit, Op::And, first.values)};
  if (name == "shuffle" || name == "shuffle2") {
    const Values choices = joined_arguments(call, call.arguments.size() - 1);
    return shuffle(emit, choices, call.arguments.back().values);
  }

  Values results;
  for (unsigned index = 0; index < call.result.width; ++index) {
    const std::optional<Value> result = expand_component(emit, call, operands_at(call, index));
    if (!result) return std::nullopt;
    results.push_back(*result);
  }
  return results;
}

}  // namespace gantry::frontend
