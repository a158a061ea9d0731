#include <cmath>
#include <complex>
#include <limits>

#include "library_test.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;

struct ConvertTest : LibraryTest {
  template <typename Out, typename In>
  std::vector<Out> convert(const std::vector<In>& values, const Settings& settings = {}) const {
    return run<Out>("convert", {values.size()}, {values}, settings);
  }

  Values convert_to(gantry_dtype dtype, const Values& values) const {
    Settings settings;
    if (scalar_of(values.dtype) != values.dtype && scalar_of(dtype) == dtype &&
        dtype != GANTRY_DTYPE_BOOL) {
      settings.emplace_back("part", "real");
    }
    return run_all("convert", {Values::poisoned(dtype, values.shape), values}, settings).front();
  }
};

GANTRY_CONFORMANCE_SUITE(Convert, ConvertTest);

TEST_P(Convert, RoundsToEvenAndSaturates) {
  EXPECT_THAT(convert<std::uint8_t>(std::vector{-3.0F, 0.5F, 1.5F, 2.5F, 254.6F, 1e30F, NAN}),
              ElementsAre(0, 0, 2, 2, 255, 255, 0));
}

TEST_P(Convert, ScalesAndThenOffsets) {
  EXPECT_THAT(
      convert<float>(std::vector<std::uint16_t>{0, 3, 65535}, {{"scale", "0.5"}, {"offset", "-1"}}),
      ElementsAre(-1, 0.5, 32766.5));
}

TEST_P(Convert, HalvesRoundToNearest) {
  const auto halves = convert<Half>(std::vector{1.0F, 2049.0F, 2051.0F, -1e9F});
  EXPECT_THAT(convert<float>(halves), ElementsAre(1, 2048, 2052, -INFINITY));
}

TEST_P(Convert, NothingIsNoError) { EXPECT_TRUE(convert<float>(std::vector<int>{}).empty()); }

TEST_P(Convert, RoundsAsAsked) {
  if (!builds_quickly()) GTEST_SKIP();
  const std::vector values{-1.5F, -0.25F, 2.75F};
  EXPECT_THAT(convert<int>(values, {{"round", "zero"}}), ElementsAre(-1, 0, 2));
  EXPECT_THAT(convert<int>(values, {{"round", "down"}}), ElementsAre(-2, -1, 2));
  EXPECT_THAT(convert<int>(values, {{"round", "up"}}), ElementsAre(-1, 0, 3));
}

TEST_P(Convert, IntegersAreExactAndMayWrap) {
  if (!builds_quickly()) GTEST_SKIP();
  constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
  EXPECT_THAT(convert<std::uint64_t>(std::vector<std::int64_t>{-1, kLargest - 1}),
              ElementsAre(0, kLargest - 1));
  EXPECT_THAT(convert<std::uint32_t>(std::vector<std::uint16_t>{65534}, {{"scale", "65537"}}),
              ElementsAre(0xfffefffe));
  const Settings wrap{{"saturate", "false"}};
  EXPECT_THAT(convert<std::uint8_t>(std::vector{-1, 258}, wrap), ElementsAre(255, 2));
  EXPECT_THAT(convert<std::uint8_t>(std::vector{-1.0F, 257.6F}, wrap), ElementsAre(255, 2));
}

TEST_P(Convert, TakesAPartOfComplexNumbers) {
  if (!builds_quickly()) GTEST_SKIP();
  const std::vector<std::complex<float>> values{{3, -4}};
  EXPECT_THAT(convert<float>(values, {{"part", "imaginary"}}), ElementsAre(-4));
  EXPECT_THAT(convert<int>(values, {{"part", "magnitude"}, {"scale", "2"}}), ElementsAre(10));
  EXPECT_THAT(convert<std::complex<double>>(values, {{"scale", "2"}, {"offset", "1"}}),
              ElementsAre(std::complex<double>(7, -8)));
}

TEST_P(Convert, SmallNumbersSurviveEveryDtype) {
  if (!builds_quickly()) GTEST_SKIP();
  static_assert(kDtypeNames.back().value == GANTRY_DTYPE_BOOL);
  Values numbers(std::vector{0, 1, 100}, {3});
  for (const auto& [dtype, name] : kDtypeNames) {
    numbers = convert_to(dtype, numbers);
    EXPECT_THAT(convert_to(GANTRY_DTYPE_INT32, numbers).as<int>(),
                ElementsAre(0, 1, dtype == GANTRY_DTYPE_BOOL ? 1 : 100))
        << name;
  }
}

TEST_P(Convert, BadRequestsNameTheCause) {
  const std::vector<float> six(6);
  EXPECT_ERROR(INVALID_ARGUMENT, "'out' has the shape [3, 2], but must have [2, 3]",
               run<int>("convert", {3, 2}, {{six, {2, 3}}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "'in' is untyped", convert<int>(std::vector<std::byte>(4)));
  EXPECT_ERROR(INVALID_ARGUMENT, "set 'part'", convert<int>(std::vector<std::complex<float>>(1)));
  EXPECT_ERROR(CONFIG, "expected a number", convert<int>(six, {{"scale", "1,5"}}));
}

}  // namespace
}  // namespace gantry::library_test
