// kernels/halves.cl, against a search through all halves.
#include <algorithm>
#include <cmath>
#include <ranges>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

using HalfBits = std::uint16_t;

constexpr HalfBits kSign = 0x8000;
constexpr HalfBits kInfinity = 0x7c00;

enum class Direction : std::uint8_t { Nearest, Inwards, Outwards };

// As if there were no infinity.
double size_of_half(int bits) {
  const int exponent = bits >> 10;
  return std::ldexp((bits & 0x3ff) + (exponent != 0 ? 0x400 : 0), std::max(exponent, 1) - 25);
}

double value_of(HalfBits bits) {
  const int size = bits & ~kSign;
  if (size > kInfinity) return NAN;
  return std::copysign(size == kInfinity ? INFINITY : size_of_half(size), bits >= kSign ? -1 : 1);
}

// The half that `x` rounds to, as a number.
double rounded(double x, Direction direction = Direction::Nearest) {
  if (!std::isfinite(x)) return x;
  const double size = std::abs(x);
  const int below = *std::ranges::partition_point(
                        std::views::iota(0, kInfinity + 1),
                        [&](int bits) { return bits < kInfinity && size_of_half(bits) <= size; }) -
                    1;
  const double middle = (size_of_half(below) + size_of_half(below + 1)) / 2;
  const bool rises = direction == Direction::Nearest
                         ? size > middle || (size == middle && below % 2 == 1)
                         : direction == Direction::Outwards && size != size_of_half(below);
  return std::copysign(value_of(below + (rises ? 1 : 0)), x);
}

double next_after(HalfBits x, double y) {
  const double value = value_of(x);
  if (std::isunordered(value, y)) return NAN;
  if (value == y) return y;
  if (value == 0) return std::copysign(value_of(1), y);
  return value_of((value < y) == (value > 0) ? x + 1 : x - 1);
}

double fraction_of(double x) {
  return std::isinf(x) || x == 0 ? std::copysign(0.0, x)
                                 : std::min(rounded(x - std::floor(x)), 0x1.ffcp-1);
}

class HalfTest : public KernelTest {
 protected:
  Buffer as_halves(const std::vector<HalfBits>& bits) const {
    return device().upload(bits).reinterpret();
  }

  template <typename... Values>
  void expect_halves(const char* name, const std::vector<Column>& columns,
                     const Values&... inputs) {
    auto bits = poisoned_table<HalfBits>(columns);
    const Buffer out = device().upload(bits);
    run(kernel("halves.cl", name), {.global = {columns.size()}}, out.reinterpret(), inputs...);
    out.read(bits);
    EXPECT_TRUE(matches(
        tabulate<double>(bits.size(), [&](std::size_t i) { return value_of(bits[i]); }), columns));
  }
};

GANTRY_CONFORMANCE_SUITE(Halves, HalfTest);

TEST_P(Halves, EveryOneLoadsExactly) {
  const auto bits = tabulate<HalfBits>(1 << 16, [](std::size_t i) { return i; });
  const auto columns = tabulate<Column>(bits.size(), [&](std::size_t i) -> Column {
    return {{static_cast<Exact>(i)}, {{"vload_half", value_of(bits[i])}}};
  });
  auto out = poisoned_table<float>(columns);
  run(kernel("halves.cl", "load_all"), {.global = {bits.size()}}, out, as_halves(bits));
  EXPECT_TRUE(matches(out, columns));
}

TEST_P(Halves, StoresRoundInEveryMode) {
  std::vector<float> xs{NAN, INFINITY, -INFINITY, 0.0f, -0.0f, 1e30f, -1e30f, 1e-30f, -1e-30f};
  std::vector<int> lows{0, 1, 0x3ff, 0x400, 0x3bff, 0x3c00, kInfinity - 1};
  for (const std::uint32_t word : random_words(200))
    lows.push_back(static_cast<int>(word % kInfinity));
  for (const int low : lows) {
    for (const double part : {0.0, 0x1p-12, 0.5 - 0x1p-12, 0.5, 0.5 + 0x1p-12}) {
      const auto x = static_cast<float>(std::lerp(size_of_half(low), size_of_half(low + 1), part));
      xs.insert(xs.end(), {x, -x});
    }
  }
  const auto columns = tabulate<Column>(xs.size(), [&](std::size_t i) -> Column {
    const double x = xs[i];
    const auto outwards_if = [&](bool holds) {
      return rounded(x, holds ? Direction::Outwards : Direction::Inwards);
    };
    return {{x},
            {{"default", rounded(x)},
             {"rte", rounded(x)},
             {"rtz", outwards_if(false)},
             {"rtp", outwards_if(x > 0)},
             {"rtn", outwards_if(x < 0)}}};
  });
  expect_halves("store_rounded", columns, std::as_const(xs));
}

TEST_P(Halves, ArithmeticRoundsCorrectly) {
  GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_FP16);
  std::vector<HalfBits> values{0,      kSign,  1,         kSign | 1,         0x400, 0x3c00,
                               0xbc00, 0x7bff, kInfinity, kSign | kInfinity, 0x7e00};
  for (const std::uint32_t word : random_words(40)) values.push_back(static_cast<HalfBits>(word));
  const Pairs pairs(values);
  const auto columns = tabulate<Column>(pairs.size(), [&](std::size_t i) -> Column {
    const double x = value_of(pairs.a[i]), y = value_of(pairs.b[i]);
    return {{x, y},
            {{"+", rounded(x + y)},
             {"-", rounded(x - y)},
             {"*", rounded(x * y)},
             {"/", rounded(x / y)},
             {"sqrt", rounded(std::sqrt(x))},
             {"fract", fraction_of(x)},
             {"nextafter", next_after(pairs.a[i], y)},
             {"nan", NAN}}};
  });
  expect_halves("arithmetic", columns, as_halves(pairs.a), as_halves(pairs.b));
}

// 1.5 times an odd significand lies half-way between two halves, so the least addend decides.
TEST_P(Halves, FmaRoundsOnce) {
  GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_FP16);
  const Pairs pairs(std::vector<HalfBits>{0, kSign, 1, kSign | 1, 0x3c00, 0xbe00, 0x6401, 0x6403,
                                          0xe401, 0xe403, 0x7bff, kInfinity, 0x7e00});
  const auto columns = tabulate<Column>(pairs.size(), [&](std::size_t i) -> Column {
    const double x = value_of(pairs.a[i]), y = value_of(pairs.b[i]);
    return {{x, y}, {{"fma", rounded(x * 1.5 + y)}}};
  });
  expect_halves("fused", columns, as_halves(pairs.a), as_halves(pairs.b));
}

}  // namespace
}  // namespace gantry::conformance
