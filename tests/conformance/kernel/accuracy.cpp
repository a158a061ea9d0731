// Every maths function against long double, within OpenCL's limits on error and with its special
// values. A backend meets them with its own functions or with the portable ones.
#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <limits>
#include <random>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

constexpr int kRandomSamples = 1000;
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
    CASE(divide, "x / y", 2.5, x / y),
    UNARY(sqrt, 3),
    UNARY(ceil, 0),
    UNARY(floor, 0),
    UNARY(rint, 0),
    UNARY(trunc, 0),
    UNARY(fabs, 0),
    BINARY(copysign, 0),
    CASE(ilogb, "isfinite(x) && x != 0 ? ilogb(x) : 0", 0,
         std::isfinite(x) && x != 0 ? std::ilogb(x) : 0),
    CASE(maxmag, "maxmag(x, y) + 0", 0,
         (std::fabs(x) > std::fabs(y)   ? x
          : std::fabs(y) > std::fabs(x) ? y
                                        : std::fmax(x, y)) +
             0),
    CASE(minmag, "minmag(x, y) + 0", 0,
         (std::fabs(x) < std::fabs(y)   ? x
          : std::fabs(y) < std::fabs(x) ? y
                                        : std::fmin(x, y)) +
             0),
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
std::vector<Real> edge_values() {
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
Pairs<Real> sweep_inputs() {
  Pairs inputs(edge_values<Real>());
  std::mt19937_64 random(1);
  for (int sample = 0; sample < kRandomSamples; ++sample) {
    inputs.a.push_back(random_value<Real>(random));
    inputs.b.push_back(random_value<Real>(random));
  }
  return inputs;
}

// A device may flush a subnormal float, whether operand or result, to a zero of either sign.
template <typename Real>
Exact error_of(const MathsCase& function, Real x, Real y, Real actual) {
  const Exact expected = function.reference(x, y);
  const auto is_subnormal = [](Exact value) {
    return value != 0 && std::fabs(value) < std::numeric_limits<float>::min();
  };
  if (std::is_same_v<Real, float> && actual == 0 && is_subnormal(expected)) return 0;
  Exact error = ulps_between(actual, expected, function.least_size);
  if (std::is_same_v<Real, double>) return error;
  for (const Exact u : {Exact{x}, is_subnormal(x) ? 0.0L : x, is_subnormal(x) ? -0.0L : x}) {
    for (const Exact v : {Exact{y}, is_subnormal(y) ? 0.0L : y, is_subnormal(y) ? -0.0L : y}) {
      if (error > function.ulps)
        error =
            std::min(error, ulps_between(actual, function.reference(u, v), function.least_size));
    }
  }
  return error;
}

class AccuracyTest : public KernelTest {
 protected:
  // One kernel serves several functions, since drivers are slow to start compiling.
  template <typename Real>
  std::vector<Real> results_of(std::span<const MathsCase> functions, const Pairs<Real>& inputs,
                               const BuildOptions& options = {}) const {
    std::string source = fmt::format(
        "typedef {0} T; typedef {0}4 T4;\n"
        "kernel void k(global T* out, global const T* xs, global const T* ys) {{\n"
        "  T x = xs[get_global_id(0)], y = ys[get_global_id(0)], whole;\n"
        "  int i, n = convert_int_sat(y);\n",
        std::is_same_v<Real, float> ? "float" : "double");
    for (std::size_t row = 0; row < functions.size(); ++row) {
      source += fmt::format("  out[{} + get_global_id(0)] = {};\n", row * inputs.size(),
                            functions[row].call);
    }
    auto out = poisoned<Real>(functions.size() * inputs.size());
    run(device().build(source + "}", options).kernel("k"), {.global = {inputs.size()}}, out,
        inputs.a, inputs.b);
    return out;
  }

  template <typename Real>
  void expect_accurate(std::span<const MathsCase> functions, const Pairs<Real>& inputs,
                       const BuildOptions& options = {}) const {
    const std::vector<Real> out = results_of(functions, inputs, options);
    for (std::size_t row = 0; row < functions.size(); ++row) {
      EXPECT_TRUE(check_each(inputs.size(), [&](std::size_t i) {
        const Real x = inputs.a[i], y = inputs.b[i], actual = out[row * inputs.size() + i];
        const Exact error = error_of(functions[row], x, y, actual);
        if (error <= functions[row].ulps) return std::string();
        return fmt::format("x = {}, y = {}: {}, not {}: {:.3g} ULP off", x, y, actual,
                           functions[row].reference(x, y), error);
      })) << functions[row].name;
    }
  }

  template <typename Real>
  void sweep() const {
    constexpr std::size_t kPerKernel = 11;
    for (std::span<const MathsCase> rest = kMathsCases; !rest.empty();) {
      const auto some = rest.first(std::min(rest.size(), kPerKernel));
      expect_accurate(some, sweep_inputs<Real>());
      rest = rest.subspan(some.size());
    }
  }
};

GANTRY_CONFORMANCE_SUITE(Accuracy, AccuracyTest);

TEST_P(Accuracy, Floats) { sweep<float>(); }

TEST_P(Accuracy, Doubles) {
  GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_FP64);
  sweep<double>();
}

// The limits of OpenCL 3.0 for these operands, or for a logarithm its absolute one.
TEST_P(Accuracy, RelaxedMaths) {
  const auto at_least_one = [](MathsCase function) {
    function.least_size = 1;
    return function;
  };
  const MathsCase functions[] = {
      UNARY(exp, 9),
      UNARY(exp2, 9),
      CASE(exp10, "exp10(x)", 16, std::pow(10.0L, x)),
      at_least_one(UNARY(sin, 4096)),
      at_least_one(UNARY(cos, 4096)),
      at_least_one(CASE(sincos, "sincos(x, &whole) + whole", 8192, std::sin(x) + std::cos(x))),
      at_least_one(CASE(log, "log(fabs(x))", 4, std::log(std::fabs(x)))),
      at_least_one(CASE(log2, "log2(fabs(x))", 4, std::log2(std::fabs(x)))),
      CASE(pow, "pow(x, rint(y))", 8192, std::pow(x, std::rint(y))),
      CASE(powr, "powr(fabs(x), y)", 8192, std::pow(std::fabs(x), y))};
  const Pairs inputs(tabulate<float>(50, [](std::size_t i) { return i * 0.1271 - 3.11; }));
  expect_accurate<float>(functions, inputs, {.flags = {"-cl-fast-relaxed-math"}});
}

}  // namespace
}  // namespace gantry::conformance
