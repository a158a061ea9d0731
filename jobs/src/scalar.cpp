#include "scalar.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "gantry/error.hpp"
#include "gantry/names.hpp"
#include "gantry/support/text.hpp"

namespace gantry::jobs {
namespace {

// Up to here, a double that is whole was also written as exactly that integer.
constexpr double kLargestExactWhole = 0x1p53 - 1;

[[noreturn]] void fail_number(const std::string& cause) { throw Error(GANTRY_ERROR_CONFIG, cause); }

// YAML writes ".inf" and ".nan"; OpenCL C writes "2.5f".
std::optional<double> parse_real_literal(std::string text) {
  if (text.ends_with(".inf") || text.ends_with(".nan")) {
    text.erase(text.size() - 4, 1);
  } else if (text.ends_with('f') && !text.ends_with("inf")) {
    text.pop_back();
  }
  return support::parse_real(text);
}

}  // namespace

Division division_for(gantry_dtype dtype) {
  switch (scalar_of(dtype)) {
    case GANTRY_DTYPE_FLOAT16:
    case GANTRY_DTYPE_FLOAT32:
    case GANTRY_DTYPE_FLOAT64: return Division::Real;
    default: return Division::Whole;
  }
}

Scalar::Scalar(double value) : value_(value) {
  const bool is_negative_zero = value == 0 && std::signbit(value);
  if (std::abs(value) <= kLargestExactWhole && std::trunc(value) == value && !is_negative_zero) {
    value_ = static_cast<Integer>(value);
  }
}

std::optional<Scalar> Scalar::parse(std::string_view text) {
  const std::string lower = support::to_lower(support::trim(text));
  if (lower == "true" || lower == "false") return Scalar(lower == "true" ? 1.0 : 0.0);
  if (const auto value = support::parse_integer(lower)) return Scalar(*value);
  if (const auto value = support::parse_unsigned(lower)) return Scalar(*value);
  if (const auto value = parse_real_literal(lower)) return Scalar(*value);
  return std::nullopt;
}

Scalar Scalar::from(const Number& number) {
  const gantry_argument& argument = number.argument();
  if (argument.kind == GANTRY_ARGUMENT_INTEGER) return Scalar(argument.integer);
  if (argument.kind == GANTRY_ARGUMENT_UNSIGNED) return Scalar(argument.unsigned_integer);
  return Scalar(argument.real);
}

Number Scalar::to_number(gantry_dtype dtype) const {
  const auto* whole = std::get_if<Integer>(&value_);
  // Integers just below the range of int64 are read as doubles, and round back into it.
  if (!whole && dtype == GANTRY_DTYPE_INT64 && to_real() == -0x1p63) {
    fail_number("a number below -2^63 does not fit int64");
  }
  if (!whole) return to_real();
  if (*whole < 0) return static_cast<std::int64_t>(*whole);
  return static_cast<std::uint64_t>(*whole);
}

double Scalar::to_real() const {
  return std::visit([](auto value) { return static_cast<double>(value); }, value_);
}

std::string Scalar::to_string() const {
  if (const auto* whole = std::get_if<Integer>(&value_)) return fmt::to_string(*whole);
  return to_real_string();
}

std::string Scalar::to_real_string() const { return fmt::format("{:#}", to_real()); }

bool Scalar::operator==(const Scalar& other) const {
  const auto* real = std::get_if<double>(&value_);
  const auto* other_real = std::get_if<double>(&other.value_);
  if (!real || !other_real) return value_ == other.value_;
  return std::bit_cast<std::uint64_t>(*real) == std::bit_cast<std::uint64_t>(*other_real);
}

Scalar Scalar::apply_whole(char operation, const Scalar& right) const {
  const Integer a = std::get<Integer>(value_);
  const Integer b = std::get<Integer>(right.value_);
  Integer result = 0;
  bool overflows = false;
  switch (operation) {
    case '+': result = a + b; break;
    case '-': result = a - b; break;
    case '*': overflows = __builtin_mul_overflow(a, b, &result); break;
    default: result = a / b;
  }
  if (overflows || result < INT64_MIN || result > UINT64_MAX) {
    fail_number(fmt::format("{} {} {} overflows 64 bits", a, operation, b));
  }
  return result < 0 ? Scalar(static_cast<std::int64_t>(result))
                    : Scalar(static_cast<std::uint64_t>(result));
}

Scalar Scalar::apply(char operation, const Scalar& right, Division division) const {
  const double a = to_real();
  const double b = right.to_real();
  if (operation == '/' && b == 0) fail_number("division by zero");
  if (division == Division::Whole && std::holds_alternative<Integer>(value_) &&
      std::holds_alternative<Integer>(right.value_)) {
    return apply_whole(operation, right);
  }
  double result = 0;
  switch (operation) {
    case '+': result = a + b; break;
    case '-': result = a - b; break;
    case '*': result = a * b; break;
    default: result = a / b;
  }
  if (std::isfinite(a) && std::isfinite(b) && !std::isfinite(result)) {
    fail_number(fmt::format("{} {} {} overflows float64", a, operation, b));
  }
  return Scalar(result);
}

std::uint64_t Scalar::to_size() const {
  const auto* whole = std::get_if<Integer>(&value_);
  if (!whole || *whole < 0) {
    fail_number(
        fmt::format("a size is a whole number from 0 to 2^64 - 1, and this is {}", to_string()));
  }
  return static_cast<std::uint64_t>(*whole);
}

void Scalar::store(gantry_dtype dtype, std::byte* to) const {
  if (!to_number(dtype).store(dtype, to)) {
    fail_number(fmt::format("{} does not fit {}", to_string(), name_of(dtype)));
  }
}

}  // namespace gantry::jobs
