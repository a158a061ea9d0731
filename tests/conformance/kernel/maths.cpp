// kernels/maths.cl and kernels/doubles.cl, against long double and the limits of OpenCL 1.2.
#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <functional>
#include <limits>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

// Subnormal numbers are left out, since a device may flush them.
template <typename T>
Pairs<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{Limits::quiet_NaN()};
  for (const T value :
       std::initializer_list<T>{0, 0.49999997f, 0.5, 1, 1.5, 2, 2.5, 3, 88.5, 89.25, 100, 1e-20f,
                                8388609, 1e20f, Limits::min(), Limits::max(), Limits::infinity()}) {
    values.insert(values.end(), {value, -value});
  }
  return Pairs(values);
}

// Adds random pairs of either sign, most near 1 and some over a wide range of exponents.
template <typename T>
Pairs<T> special_and_random_values() {
  Pairs<T> pairs = special_values<T>();
  const Words words = random_words(2000);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const int spread = i % 8 < 6 ? 4 : 40;
    const Exact fraction = static_cast<std::int32_t>(words[i]) / 2147483647.0L;
    const int exponent = static_cast<int>(words[i] % (2 * spread)) - spread + 1;
    (i % 2 == 0 ? pairs.a : pairs.b).push_back(static_cast<T>(std::ldexp(fraction, exponent)));
  }
  return pairs;
}

Pairs<float> ordinary_values() {
  return Pairs<float>({0.1f, 0.37f, 0.75f, 1, 1.25f, 1.9f, 2, 2.4f, 2.75f, 3, 3.1f});
}

class MathsTest : public TableTest {
 protected:
  template <typename T>
  void expect_function(const std::string& name, double ulps, Exact (*reference)(Exact, Exact)) {
    const Kernel function = std::is_same_v<T, float> ? kernel("maths.cl", name + "_float")
                                                     : kernel("doubles.cl", name + "_double");
    expect_table<T>(function, special_and_random_values<T>(),
                    [&](T x, T y) -> Results { return {{name.c_str(), reference(x, y), {ulps}}}; });
  }
};

GANTRY_CONFORMANCE_SUITE(Floats, MathsTest);
GANTRY_CONFORMANCE_SUITE(Doubles, MathsTest);

#define REFERENCE(value) [](Exact x, [[maybe_unused]] Exact y) -> Exact { return value; }
#define FLOAT_FUNCTION(name, ulps, value) \
  TEST_P(Floats, name) { expect_function<float>(#name, ulps, REFERENCE(value)); }
#define DOUBLE_FUNCTION(name, ulps, value)                  \
  TEST_P(Doubles, name) {                                   \
    GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_FP64);               \
    expect_function<double>(#name, ulps, REFERENCE(value)); \
  }

// These are rounded correctly. accuracy.cpp has the other functions.
FLOAT_FUNCTION(fma, 0, std::fma(static_cast<float>(x), static_cast<float>(y), -1.0f))

DOUBLE_FUNCTION(divide, 0, static_cast<double>(x) / static_cast<double>(y))
DOUBLE_FUNCTION(fma, 0, std::fma(static_cast<double>(x), static_cast<double>(y), -1.0))
DOUBLE_FUNCTION(sqrt, 0, std::sqrt(static_cast<double>(x)))

Results exact_functions(float x, float y) {
  float whole = 0;
  const float fraction = std::modf(x, &whole);
  const float sign = std::isnan(x) ? 0 : std::copysign(x == 0 ? 0.0f : 1.0f, x);
  return {{"fabs", std::abs(x)},
          {"floor", std::floor(x)},
          {"ceil", std::ceil(x)},
          {"trunc", std::trunc(x)},
          {"round", std::round(x)},
          {"rint", std::rint(x)},
          {"copysign", std::copysign(x, y)},
          {"fmin", std::fmin(x, y) + 0.0f},
          {"fmax", std::fmax(x, y) + 0.0f},
          {"sign", sign},
          {"ldexp", std::ldexp(x, 3)},
          {"modf", fraction},
          {"modf's whole part", whole}};
}

TEST_P(Floats, ExactFunctions) {
  expect_table<float>(kernel("maths.cl", "exact"), special_and_random_values<float>(),
                      exact_functions);
}

// For a vector, true is -1.
Results relations(float x, float y) {
  return {{"<", x < y},
          {">=", x >= y},
          {"==", x == y},
          {"!=", x != y},
          {"not >", !(x > y)},
          {"!", x == 0},
          {"isnan", std::isnan(x)},
          {"isinf", std::isinf(x)},
          {"isfinite", std::isfinite(x)},
          {"signbit", std::signbit(x)},
          {"isunordered", std::isunordered(x, y)},
          {"islessequal", x <= y},
          {"vector isnan", std::isnan(y) ? -1 : 0},
          {"vector isgreater", x > y ? -1 : 0},
          {"== a limit", x == INFINITY || x == -FLT_MAX}};
}

TEST_P(Floats, Relations) {
  expect_table<int>(kernel("maths.cl", "relations"), special_values<float>(), relations);
}

Results everyday_functions(Exact x, Exact y) {
  int exponent = 0;
  const Exact mantissa = std::frexp(x, &exponent);
  const Exact t = std::clamp((x - 1) / 2, 0.0L, 1.0L);
  return {{"clamp", std::clamp(x, 1.0L, 2.5L)},
          {"min and max", std::min(x, y) + 2 * std::max(x, y)},
          {"mix", x + (y - x) / 4, {.absolute = 1e-6}},
          {"step", y >= x},
          {"smoothstep", t * t * (3 - 2 * t), {.absolute = 1e-5}},
          {"degrees", x * 180 / kPi, {2}},
          {"radians", x * kPi / 180, {2}},
          {"mad", x * y + 1, {2}},
          {"fract", x - std::floor(x)},
          {"fract's whole part", std::floor(x)},
          {"sincos", std::sin(x), {4}},
          {"sincos's cosine", std::cos(x), {4}},
          {"frexp", mantissa},
          {"frexp's exponent", exponent},
          {"powr", std::pow(x, y), {16}},
          {"M_PI_F", x * static_cast<float>(kPi)}};
}

TEST_P(Floats, EverydayFunctions) {
  expect_table<float>(kernel("maths.cl", "everyday"), ordinary_values(), everyday_functions);
}

// OpenCL promises nothing for native functions; this is its limit for the half_ ones.
Results approximations(Exact x, Exact y) {
  constexpr Tolerance kLoose{.ulps = 8192, .absolute = 1e-3};
  return {{"native_sqrt", std::sqrt(x), kLoose},     {"native_rsqrt", 1 / std::sqrt(x), kLoose},
          {"native_exp", std::exp(x), kLoose},       {"native_log", std::log(x), kLoose},
          {"native_sin", std::sin(x), kLoose},       {"native_cos", std::cos(x), kLoose},
          {"native_divide", x / y, kLoose},          {"half_recip", 1 / x, kLoose},
          {"fast_length", std::hypot(x, y), kLoose}, {"unsuffixed literals", x / 10 + 2, {2}}};
}

TEST_P(Floats, Approximations) {
  expect_table<float>(kernel("maths.cl", "approximate"), ordinary_values(), approximations);
}

TEST_P(Floats, FunctionsUnderDivergence) {
  const auto xs = ordinary_values().b;
  const auto columns = tabulate<Column>(xs.size(), [&](std::size_t i) -> Column {
    const Exact x = xs[i];
    Exact sum = 0;
    for (std::size_t k = 0; k < i % 4; ++k)
      sum += x > 1 ? std::log(x + k) : std::exp(0.5L) * std::cos(x);
    return {{x}, {{"sum", sum, {.absolute = 1e-5}}}};
  });
  auto out = poisoned_table<float>(columns);
  run(kernel("maths.cl", "under_divergence"), {.global = {xs.size()}}, out, xs, 0.5f);
  EXPECT_TRUE(matches(out, columns));
}

TEST_P(Doubles, ExactOperations) {
  GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_FP64);
  constexpr double kScale = 1 + 0x1p-40;
  const Pairs<double> inputs({0, 0.1, -0.7, 1.0 / 3, 2.5, -3.5, 1e9 + 0.25, -123456.789, 1e-300});
  const auto reference = [](double x, double y) -> Results {
    return {{"x + y", x + y},
            {"x * scale", x * kScale},
            {"x - 0.1", x - 0.1},
            {"to float", static_cast<float>(x)},
            {"to int", static_cast<int>(x)},
            {"to long", static_cast<std::int64_t>(x * 1e9)},
            {"from ulong", std::bit_cast<std::uint64_t>(x)},
            {"floor and round", std::floor(x) + std::round(y)},
            {"select", x < y ? std::abs(x) : -y},
            {"vector >", 2 * x > y ? -1 : 0}};
  };
  expect_table<double>(kernel("doubles.cl", "exact"), inputs, reference, kScale);
}

TEST_P(Doubles, ConstantsFromALoopToIntegers) {
  GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_FP64);
  const Words in = tabulate<std::uint32_t>(192, std::identity{});
  const Words expected = tabulate<std::uint32_t>(in.size(), [&](std::size_t i) {
    std::uint32_t hash = in[i];
    for (int step = 0; step < 6 * 7; ++step) hash = hash * 33 + in[i];
    return hash * 33 - 17 - 8 * 5 + 7;
  });
  Words out = poisoned<std::uint32_t>(in.size());
  run(kernel("doubles.cl", "truncate_constants"), {.global = {192}, .local = {64}}, out, in);
  EXPECT_TRUE(same(out, expected));
}

}  // namespace
}  // namespace gantry::conformance
