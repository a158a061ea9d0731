#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "numbers.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;

struct EvenBins {
  // As NumPy's linspace has them: doubles, which are then rounded to the input's floats.
  Numbers edges() const {
    Numbers exact;
    const double step = (high - low) / static_cast<double>(count);
    for (std::uint64_t i = 0; i < count; ++i) exact.push_back(static_cast<double>(i) * step + low);
    exact.push_back(high);
    return has_floats() ? numbers_of(values_of(dtype, exact)) : exact;
  }

  Numbers counts_of(const Values& in) const {
    const Numbers all_edges = edges();
    Numbers counts(count);
    for (const Exact value : numbers_of(in)) {
      if (std::isnan(value) || value < all_edges.front() || value > all_edges.back()) continue;
      ++counts[std::upper_bound(all_edges.begin(), all_edges.end() - 1, value) - all_edges.begin() -
               1];
    }
    return counts;
  }

  // The values at each edge and on both sides of it, and as many that could be anything.
  Values hardest_values() const {
    Numbers near;
    for (const Exact edge : edges()) {
      const int bits = static_cast<int>(8 * size_of(dtype));
      const Exact least = dtype % 2 == 0 ? 0 : -std::ldexp(1.0L, bits - 1);
      const Exact most = least + (std::ldexp(1.0L, bits) - 1);
      near.push_back(has_floats() ? edge : std::clamp(std::ceil(edge), least, most));
    }
    const Values at_edges = values_of(dtype, near);
    Values values = random_bits(dtype, {near.size() * 4});
    for (std::size_t i = 0; i < near.size() * 3; ++i) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &at_edges.bytes[i / 3 * size_of(dtype)], size_of(dtype));
      bits += i % 3 - 1;
      std::memcpy(&values.bytes[i * size_of(dtype)], &bits, size_of(dtype));
    }
    return values;
  }

  bool has_floats() const { return dtype >= GANTRY_DTYPE_FLOAT16; }
  Settings settings() const { return {{"low", text_of(low)}, {"high", text_of(high)}}; }
  static std::string text_of(double number) {
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr};
  }

  gantry_dtype dtype;
  std::uint64_t count;
  double low;
  double high;
};

struct HistogramTest : NumbersTest {
  void check(const EvenBins& bins, const Values& in) const {
    EXPECT_TRUE(
        same_numbers(compute("histogram", GANTRY_DTYPE_INT64, {bins.count}, in, bins.settings()),
                     bins.counts_of(in)))
        << name_of(bins.dtype) << " in " << bins.count << " from " << bins.low << " to "
        << bins.high;
  }
};

GANTRY_CONFORMANCE_SUITE(Histogram, HistogramTest);

TEST_P(Histogram, EdgesAreThoseOfNumPy) {
  const std::vector<EvenBins> cases{
      {GANTRY_DTYPE_FLOAT32, 10, 0.1, 0.8},       {GANTRY_DTYPE_FLOAT32, 211, -3.3, 7.7},
      {GANTRY_DTYPE_FLOAT32, 100, 1e6, 1e6 + 9},  {GANTRY_DTYPE_INT32, 49, -1000.5, 1e9},
      {GANTRY_DTYPE_FLOAT32, 77, -3e38, 3e38},    {GANTRY_DTYPE_FLOAT32, 1, -1, 1},
      {GANTRY_DTYPE_FLOAT32, 5003, -1e-20, 1},    {GANTRY_DTYPE_FLOAT16, 60, -0.001, 0.001},
      {GANTRY_DTYPE_FLOAT16, 256, 1000, 1300},    {GANTRY_DTYPE_FLOAT64, 997, -0.7, 0.1},
      {GANTRY_DTYPE_FLOAT64, 31, 1e-310, 3e-308}, {GANTRY_DTYPE_FLOAT64, 31, -1e307, 1e300},
      {GANTRY_DTYPE_UINT8, 256, 0, 255},          {GANTRY_DTYPE_UINT8, 64, 0, 256},
      {GANTRY_DTYPE_UINT8, 100, -1e4, 1e5},       {GANTRY_DTYPE_UINT8, 3, 300, 400},
      {GANTRY_DTYPE_UINT8, 200, 3.2, 4.9},        {GANTRY_DTYPE_INT8, 8, -128, 0},
      {GANTRY_DTYPE_INT16, 490, 0, 49},           {GANTRY_DTYPE_UINT32, 16, 0, 0x1p32},
      {GANTRY_DTYPE_UINT32, 7, 4e9, 4e9 + 21},    {GANTRY_DTYPE_INT64, 99, -0x1p63, 0x1p63},
      {GANTRY_DTYPE_INT64, 9, -1e30, 1e30},       {GANTRY_DTYPE_UINT64, 50, 1e19, 1.00001e19},
      {GANTRY_DTYPE_FLOAT32, 140009, -5, 5}};
  for (const EvenBins& bins : affordable(cases, 4)) check(bins, bins.hardest_values());
}

TEST_P(Histogram, RandomRangesHaveThoseEdgesToo) {
  if (!is_thorough()) GTEST_SKIP();
  const auto numbers = random_values<double>(300, -1'000'000'000, 1'000'000'000);
  for (std::size_t i = 0; i < numbers.size(); i += 3) {
    const double low = numbers[i] / 3 * std::ldexp(1, static_cast<int>(i % 41) - 40);
    const EvenBins bins{i % 2 == 0 ? GANTRY_DTYPE_FLOAT64 : GANTRY_DTYPE_INT32, 1 + i * 7 % 250,
                        low, low + std::fabs(numbers[i + 1] / numbers[i + 2]) * 1000};
    check(bins, bins.hardest_values());
  }
}

TEST_P(Histogram, CountsLongArraysInFewBinsOrVeryMany) {
  const Values in = values_of(GANTRY_DTYPE_UINT32, random_values<Exact>(100003, 0, 300000));
  check({GANTRY_DTYPE_UINT32, 16, 0, 1 << 18}, in);
  check({GANTRY_DTYPE_UINT32, 290000, 0, 290000}, in);
}

// Only in the first three is each byte the number of its bin.
TEST_P(Histogram, BytesMayBeTheirOwnBins) {
  const std::vector<EvenBins> cases{
      {GANTRY_DTYPE_UINT8, 256, 0, 256},   {GANTRY_DTYPE_UINT8, 300, 0, 300},
      {GANTRY_DTYPE_UINT8, 5000, 0, 5000}, {GANTRY_DTYPE_UINT8, 255, 0, 255},
      {GANTRY_DTYPE_UINT8, 256, 1, 257},   {GANTRY_DTYPE_UINT8, 257, -1, 256},
      {GANTRY_DTYPE_UINT8, 256, 0, 512},   {GANTRY_DTYPE_INT8, 256, -128, 128}};
  for (const EvenBins& bins : affordable(cases, 2)) check(bins, random_bits(bins.dtype, {100003}));
}

TEST_P(Histogram, EachIntegerHasABinByDefault) {
  if (!is_thorough()) GTEST_SKIP();
  const Values in(std::vector{0, 2, 2, 3, -1, 1}, {2, 3});
  EXPECT_THAT(run<int>("histogram", {3}, {in}), ElementsAre(1, 1, 2));
  EXPECT_THAT(run<int>("histogram", {2}, {in}, {{"low", "-1"}}), ElementsAre(1, 1));
  EXPECT_THAT(run<int>("histogram", {2, 4}, {in}), ElementsAre(1, 0, 2, 0, 0, 1, 0, 1));
  EXPECT_THAT(run<int>("histogram", {2}, {in}, {{"low", "2"}, {"high", "2"}}), ElementsAre(0, 2));
  EXPECT_THAT(run<int>("histogram", {2}, {std::vector<int>{}}), ElementsAre(0, 0));
}

TEST_P(Histogram, BadRequestsNameTheCause) {
  const std::vector<float> in(300);
  const Settings unit{{"high", "1"}};
  EXPECT_ERROR(INVALID_ARGUMENT, "'high' must be set", run<int>("histogram", {4}, {in}));
  EXPECT_ERROR(INVALID_ARGUMENT, "has 0 bins", run<int>("histogram", {0}, {in}, unit));
  EXPECT_ERROR(INVALID_ARGUMENT, "a count of 300", run<std::uint8_t>("histogram", {4}, {in}, unit));
  EXPECT_ERROR(INVALID_ARGUMENT, "finite range",
               run<int>("histogram", {4}, {in}, {{"high", "-1"}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "cannot hold the range",
               run<int>("histogram", {4}, {in}, {{"high", "1e39"}}));
}

}  // namespace
}  // namespace gantry::library_test
