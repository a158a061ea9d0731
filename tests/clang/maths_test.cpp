// The portable maths functions against long double, within OpenCL's limits on error.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "interpreter.hpp"
#include "translating.hpp"

namespace gantry::frontend::test {
namespace {

using Exact = long double;

constexpr int kRandomSamples = 1500;
constexpr Exact kPi = std::numbers::pi_v<Exact>;
constexpr Exact kNan = std::numeric_limits<Exact>::quiet_NaN();

struct MathsCase {
  const char* name;
  const char* call;  // Of `x`, `y` and `n`, which is y as an int. May write `whole` or `i`.
  double ulps;
  Exact (*reference)(Exact x, Exact y);
  Exact least_size = 0;  // Error is measured as if the result were at least this large.
};

int as_count(Exact y) {
  return std::isnan(y) ? 0 : static_cast<int>(std::clamp<Exact>(y, INT_MIN, INT_MAX));
}

Exact sinpi_reference(Exact x) {
  const Exact turn = std::remainder(x, 2);
  const Exact folded = std::fabs(turn) > 0.5L ? std::copysign(1.0L, turn) - turn : turn;
  return folded == 0 ? std::copysign(0.0L, x) : std::sin(kPi * folded);
}

Exact cospi_reference(Exact x) { return std::sin(kPi * (0.5L - std::fabs(std::remainder(x, 2)))); }

Exact powr_reference(Exact x, Exact y) {
  return x < 0 || std::isnan(y * std::log(x)) ? kNan : std::pow(std::fabs(x), y);
}

Exact rootn_reference(Exact x, Exact y) {
  const int n = as_count(y);
  if (n == 0 || (x < 0 && n % 2 == 0)) return kNan;
  return std::copysign(std::pow(std::fabs(x), 1.0L / n), n % 2 == 0 ? 1 : x);
}

Exact quotient_reference(Exact x, Exact y) {
  if (std::isnan(std::remainder(x, y))) return 0;
  const Exact low = std::fmod(std::fabs(x), 128 * std::fabs(y));
  const int size = static_cast<int>(std::rint((low - std::remainder(low, y)) / std::fabs(y))) % 128;
  return std::signbit(x) != std::signbit(y) ? -size : size;
}

#define CASE(name, call, ulps, reference)                                                   \
  MathsCase {                                                                               \
    #name, call, ulps, [](Exact x, [[maybe_unused]] Exact y) -> Exact { return reference; } \
  }
#define UNARY(name, ulps) CASE(name, #name "(x)", ulps, std::name(x))
#define BINARY(name, ulps) CASE(name, #name "(x, y)", ulps, std::name(x, y))

const MathsCase kMathsCases[] = {
    UNARY(acos, 4),
    UNARY(acosh, 4),
    UNARY(asin, 4),
    UNARY(asinh, 4),
    UNARY(atan, 5),
    UNARY(atanh, 5),
    UNARY(cbrt, 2),
    UNARY(cos, 4),
    UNARY(cosh, 4),
    UNARY(erf, 16),
    UNARY(erfc, 16),
    UNARY(exp, 3),
    UNARY(exp2, 3),
    UNARY(expm1, 3),
    UNARY(log, 3),
    UNARY(log10, 3),
    UNARY(log1p, 2),
    UNARY(log2, 3),
    UNARY(logb, 0),
    UNARY(round, 0),
    UNARY(sin, 4),
    UNARY(sinh, 4),
    UNARY(tan, 5),
    UNARY(tanh, 5),
    UNARY(tgamma, 16),
    BINARY(atan2, 6),
    BINARY(fdim, 0.501),
    BINARY(fmod, 0),
    BINARY(hypot, 4),
    BINARY(pow, 16),
    BINARY(remainder, 0),
    CASE(acospi, "acospi(x)", 5, std::acos(x) / kPi),
    CASE(asinpi, "asinpi(x)", 5, std::asin(x) / kPi),
    CASE(atanpi, "atanpi(x)", 5, std::atan(x) / kPi),
    CASE(atan2pi, "atan2pi(x, y)", 6, std::atan2(x, y) / kPi),
    CASE(sinpi, "sinpi(x)", 4, sinpi_reference(x)),
    CASE(cospi, "cospi(x)", 4, cospi_reference(x)),
    CASE(tanpi, "tanpi(x)", 6, sinpi_reference(x) / cospi_reference(x)),
    CASE(sincos, "(sincos(x, &whole), whole)", 4, std::cos(x)),
    CASE(exp10, "exp10(x)", 3, std::pow(10.0L, x)),
    CASE(rsqrt, "rsqrt(x)", 2, 1 / std::sqrt(x)),
    CASE(powr, "powr(x, y)", 16, powr_reference(x, y)),
    CASE(pown, "pown(x, n)", 16, std::pow(x, Exact(as_count(y)))),
    CASE(rootn, "rootn(x, n)", 16, rootn_reference(x, y)),
    CASE(ldexp, "ldexp(x, n)", 0.5, std::ldexp(x, as_count(y))),
    CASE(frexp, "ldexp(frexp(x, &i), i)", 0, x),
    CASE(modf, "modf(x, &whole)", 0, std::modf(x, &y)),
    CASE(remquo, "(remquo(x, y, &i), i)", 0, quotient_reference(x, y)),
    CASE(degrees, "degrees(x)", 2, x * 180 / kPi),
    CASE(radians, "radians(x)", 2, x* kPi / 180),
    CASE(length, "length((T4)(x, y, x, y))", 4, std::sqrt(2 * (x * x + y * y))),
    {"lgamma", "lgamma(x)", 4, [](Exact x, Exact) { return std::lgamma(x); }, 1},
};

// How far `actual` is from `expected`. A zero, an infinity or a NaN must be matched exactly.
template <typename Real>
Exact ulps_between(Real actual, Exact expected, Exact least_size) {
  using Limits = std::numeric_limits<Real>;
  constexpr Exact kFar = std::numeric_limits<Exact>::infinity();
  if (std::isnan(expected) || std::isnan(actual))
    return std::isnan(expected) == std::isnan(actual) ? 0 : kFar;
  if (expected == 0 || std::isinf(expected)) {
    return actual == expected && std::signbit(actual) == std::signbit(expected) ? 0 : kFar;
  }
  const Exact overflow = std::ldexp(1.0L, Limits::max_exponent);
  const auto limited = [&](Exact value) { return std::clamp(value, -overflow, overflow); };
  const Exact size =
      std::clamp<Exact>(std::max(std::fabs(expected), least_size), Limits::min(), Limits::max());
  return std::fabs(limited(actual) - limited(expected)) /
         std::ldexp(1.0L, std::ilogb(size) + 1 - Limits::digits);
}

template <typename Real>
std::vector<Real> special_values() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> values{Limits::quiet_NaN()};
  for (const Real size :
       std::initializer_list<Real>{0, Limits::denorm_min(), Limits::min(), 0.5, 1, 1.5, 2, 3,
                                   1 / Limits::epsilon() + 1, Limits::max(), Limits::infinity()}) {
    values.insert(values.end(), {size, -size});
  }
  return values;
}

// Spread over all exponents, over the range where most functions vary, and near their hard spots.
template <typename Real>
Real random_value(std::mt19937_64& random) {
  using Limits = std::numeric_limits<Real>;
  const auto between = [&](Exact low, Exact high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  const Exact sign = random() % 3 == 0 ? -1 : 1;
  switch (random() % 6) {
    case 0:
      return sign * std::exp2(between(Limits::min_exponent - Limits::digits, Limits::max_exponent));
    case 1: return sign * std::exp2(between(-8, 11));
    case 2: return sign * between(0, 2);
    case 3: return sign * between(0, Limits::max_exponent);
    case 4: return 1 + sign * std::exp2(between(-Limits::digits, 0));
    default: return sign * std::rint(std::exp2(between(0, 34))) * kPi / 2;
  }
}

template <typename Real>
void check_accuracy(const MathsCase& function, const char* define) {
  const ir::Module kernel = prepared(
      fmt::format("#define JOIN(a, b) a##b\n#define VECTOR(t) JOIN(t, 4)\n#define T4 VECTOR(T)\n"
                  "kernel void k(global T* out, T x, T y) {{\n"
                  "  T whole; int i; int n = convert_int_sat(y); *out = {};\n}}",
                  function.call),
      {.defines = {define}});
  std::vector<std::pair<Real, Real>> inputs;
  for (const Real x : special_values<Real>()) {
    for (const Real y : special_values<Real>()) inputs.emplace_back(x, y);
  }
  std::mt19937_64 random(1);
  for (int sample = 0; sample < kRandomSamples; ++sample) {
    const Real x = random_value<Real>(random);
    inputs.emplace_back(x, random_value<Real>(random));
  }
  Exact worst = 0;
  for (const auto& [x, y] : inputs) {
    const Exact expected = function.reference(x, y);
    for (const MulAdd mul_add : {MulAdd::Fused, MulAdd::Split}) {
      Real actual = 0;
      interpret(kernel, {&actual, &x, &y}, mul_add);
      const Exact error = ulps_between(actual, expected, function.least_size);
      worst = std::max(worst, error);
      ASSERT_LE(error, function.ulps)
          << fmt::format("x = {}, y = {}: got {}, not {}", x, y, actual, expected);
    }
  }
  testing::Test::RecordProperty("worst_ulps", fmt::format("{:.2f}", worst));
}

class PortableMaths : public testing::TestWithParam<MathsCase> {};

TEST_P(PortableMaths, IsAccurateInFloat) { check_accuracy<float>(GetParam(), "T=float"); }
TEST_P(PortableMaths, IsAccurateInDouble) { check_accuracy<double>(GetParam(), "T=double"); }

INSTANTIATE_TEST_SUITE_P(, PortableMaths, testing::ValuesIn(kMathsCases),
                         [](const auto& test) { return test.param.name; });

TEST(PortableMathsShape, CommonFunctionsBranchOnlyToReduceALargeAngle) {
  for (const std::string_view call :
       {"exp(x)",      "exp2(x)",  "exp10(x)",  "expm1(x)", "log(x)",  "log2(x)",
        "log10(x)",    "log1p(x)", "pow(x, y)", "asin(x)",  "acos(x)", "atan(x)",
        "atan2(x, y)", "sinh(x)",  "cosh(x)",   "tanh(x)",  "cbrt(x)", "erf(x)",
        "erfc(x)",     "round(x)", "sin(x)",    "tan(x)"}) {
    const ir::Module kernel = prepared(
        fmt::format("kernel void k(global float* out, float x, float y) {{ *out = {}; }}", call));
    EXPECT_EQ(count_of(kernel, ir::Op::If), call == "sin(x)" || call == "tan(x)" ? 1 : 0) << call;
    EXPECT_EQ(count_of(kernel, ir::Op::Loop), 0) << call;
  }
}

}  // namespace
}  // namespace gantry::frontend::test
