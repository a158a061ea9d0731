#include "launch/number.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <type_traits>
#include <utility>

#include "gantry/names.hpp"

namespace gantry::core {
namespace {

template <typename T>
bool put(T value, void* destination) {
  std::memcpy(destination, &value, sizeof value);
  return true;
}

template <typename T>
T get(const void* source) {
  T value;
  std::memcpy(&value, source, sizeof value);
  return value;
}

template <typename T>
bool store_integer(const gantry_argument& number, void* destination) {
  if (number.kind == GANTRY_ARGUMENT_INTEGER) {
    return std::in_range<T>(number.integer) && put(static_cast<T>(number.integer), destination);
  }
  if (number.kind == GANTRY_ARGUMENT_UNSIGNED) {
    return std::in_range<T>(number.unsigned_integer) &&
           put(static_cast<T>(number.unsigned_integer), destination);
  }
  // Both limits are exact as doubles, which the largest value may not be.
  constexpr auto kLowest = static_cast<double>(std::numeric_limits<T>::min());
  constexpr double kEnd = 2.0 * static_cast<double>((std::numeric_limits<T>::max() >> 1) + 1);
  const double real = number.real;
  return real >= kLowest && real < kEnd && real == std::trunc(real) &&
         put(static_cast<T>(real), destination);
}

template <typename T>
T to_real(const gantry_argument& number) {
  if (number.kind == GANTRY_ARGUMENT_INTEGER) return static_cast<T>(number.integer);
  if (number.kind == GANTRY_ARGUMENT_UNSIGNED) return static_cast<T>(number.unsigned_integer);
  return static_cast<T>(number.real);
}

constexpr std::uint16_t kHalfSign = 0x8000;
constexpr std::uint16_t kHalfInfinity = 0x7c00;
constexpr std::uint16_t kHalfNan = 0x7e00;

bool store_half(double value, void* destination) {
  const int sign = std::signbit(value) ? kHalfSign : 0;
  int magnitude = std::isnan(value) ? kHalfNan : kHalfInfinity;
  if (std::isfinite(value)) {
    // A significand that rounds up to the next power of two carries into the exponent.
    const int exponent = std::max(std::ilogb(value), -14);
    const double significand = std::nearbyint(std::ldexp(std::abs(value), 10 - exponent));
    magnitude = (exponent + 14) * 1024 + static_cast<int>(significand);
    if (magnitude >= kHalfInfinity) return false;
  }
  return put(static_cast<std::uint16_t>(sign | magnitude), destination);
}

double half_value(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  double magnitude = fraction != 0 ? NAN : INFINITY;
  if (exponent == 0) magnitude = std::ldexp(fraction, -24);
  if (exponent != 0 && exponent != 31) magnitude = std::ldexp(fraction + 1024, exponent - 25);
  return (bits & kHalfSign) != 0 ? -magnitude : magnitude;
}

template <typename T>
gantry_argument as_number(T value, gantry_dtype dtype) {
  if constexpr (std::is_floating_point_v<T>) {
    return {.kind = GANTRY_ARGUMENT_REAL, .dtype = dtype, .real = value};
  } else if constexpr (std::is_signed_v<T>) {
    return {.kind = GANTRY_ARGUMENT_INTEGER, .dtype = dtype, .integer = value};
  } else {
    return {.kind = GANTRY_ARGUMENT_UNSIGNED, .dtype = dtype, .unsigned_integer = value};
  }
}

std::uint64_t parts_of(gantry_dtype dtype) { return scalar_of(dtype) == dtype ? 1 : 2; }

}  // namespace

bool are_compatible(gantry_dtype a, gantry_dtype b) {
  if (a == b || a == GANTRY_DTYPE_NONE || b == GANTRY_DTYPE_NONE) return true;
  const auto is_whole = [](gantry_dtype dtype) {
    return is_integer(dtype) || dtype == GANTRY_DTYPE_BOOL;
  };
  return is_whole(a) && is_whole(b) ? size_of(a) == size_of(b) : scalar_of(a) == scalar_of(b);
}

std::optional<std::uint64_t> count_numbers(const gantry_argument& argument) {
  if (is_number(argument)) return 1;
  if (argument.size != 0 && argument.data == nullptr) return std::nullopt;
  if (argument.kind == GANTRY_ARGUMENT_LIST &&
      std::ranges::all_of(std::span(argument.items, argument.size), is_number)) {
    return argument.size;
  }
  if (argument.kind == GANTRY_ARGUMENT_ARRAY && argument.dtype > GANTRY_DTYPE_NONE &&
      argument.dtype <= GANTRY_DTYPE_BOOL) {
    return argument.size * parts_of(argument.dtype);
  }
  return std::nullopt;
}

gantry_argument number_at(const gantry_argument& argument, std::uint64_t index) {
  if (argument.kind == GANTRY_ARGUMENT_LIST) return argument.items[index];
  if (argument.kind != GANTRY_ARGUMENT_ARRAY) return argument;
  const gantry_dtype scalar = scalar_of(argument.dtype);
  return load_number(scalar, static_cast<const char*>(argument.data) + index * size_of(scalar));
}

bool store_number(const gantry_argument& number, gantry_dtype dtype, void* destination) {
  switch (dtype) {
    case GANTRY_DTYPE_INT8: return store_integer<std::int8_t>(number, destination);
    case GANTRY_DTYPE_UINT8: return store_integer<std::uint8_t>(number, destination);
    case GANTRY_DTYPE_INT16: return store_integer<std::int16_t>(number, destination);
    case GANTRY_DTYPE_UINT16: return store_integer<std::uint16_t>(number, destination);
    case GANTRY_DTYPE_INT32: return store_integer<std::int32_t>(number, destination);
    case GANTRY_DTYPE_UINT32: return store_integer<std::uint32_t>(number, destination);
    case GANTRY_DTYPE_INT64: return store_integer<std::int64_t>(number, destination);
    case GANTRY_DTYPE_UINT64: return store_integer<std::uint64_t>(number, destination);
    case GANTRY_DTYPE_BOOL:
      return store_integer<std::uint8_t>(number, destination) &&
             get<std::uint8_t>(destination) <= 1;
    case GANTRY_DTYPE_FLOAT16: return store_half(to_real<double>(number), destination);
    case GANTRY_DTYPE_FLOAT32: {
      const auto value = to_real<float>(number);
      return (!std::isinf(value) || std::isinf(to_real<double>(number))) && put(value, destination);
    }
    case GANTRY_DTYPE_FLOAT64: return put(to_real<double>(number), destination);
    default: return false;
  }
}

gantry_argument load_number(gantry_dtype dtype, const void* source) {
  switch (dtype) {
    case GANTRY_DTYPE_INT8: return as_number(get<std::int8_t>(source), dtype);
    case GANTRY_DTYPE_INT16: return as_number(get<std::int16_t>(source), dtype);
    case GANTRY_DTYPE_UINT16: return as_number(get<std::uint16_t>(source), dtype);
    case GANTRY_DTYPE_INT32: return as_number(get<std::int32_t>(source), dtype);
    case GANTRY_DTYPE_UINT32: return as_number(get<std::uint32_t>(source), dtype);
    case GANTRY_DTYPE_INT64: return as_number(get<std::int64_t>(source), dtype);
    case GANTRY_DTYPE_UINT64: return as_number(get<std::uint64_t>(source), dtype);
    case GANTRY_DTYPE_FLOAT16: return as_number(half_value(get<std::uint16_t>(source)), dtype);
    case GANTRY_DTYPE_FLOAT32: return as_number(get<float>(source), dtype);
    case GANTRY_DTYPE_FLOAT64: return as_number(get<double>(source), dtype);
    default: return as_number(get<std::uint8_t>(source), dtype);
  }
}

std::string describe_argument(const gantry_argument& argument) {
  switch (argument.kind) {
    case GANTRY_ARGUMENT_BUFFER: return argument.buffer != nullptr ? "a buffer" : "null";
    case GANTRY_ARGUMENT_INTEGER: return fmt::format("the number {}", argument.integer);
    case GANTRY_ARGUMENT_UNSIGNED: return fmt::format("the number {}", argument.unsigned_integer);
    case GANTRY_ARGUMENT_REAL: return fmt::format("the number {}", argument.real);
    case GANTRY_ARGUMENT_LIST:
    case GANTRY_ARGUMENT_ARRAY:
      if (const auto count = count_numbers(argument)) {
        return fmt::format("a list of {} number{}", *count, *count == 1 ? "" : "s");
      }
      return "a list that holds something other than numbers";
    case GANTRY_ARGUMENT_BYTES:
      return argument.data != nullptr ? fmt::format("{} bytes", argument.size) : "null bytes";
    case GANTRY_ARGUMENT_LOCAL: return fmt::format("{} bytes of local memory", argument.size);
    case GANTRY_ARGUMENT_IMAGE:
      return argument.image != nullptr && argument.image->buffer != nullptr ? "an image"
                                                                            : "a null image";
    case GANTRY_ARGUMENT_SAMPLER:
      return argument.sampler != nullptr ? "a sampler" : "a null sampler";
  }
  return "an argument of an unknown kind";
}

}  // namespace gantry::core
