#include <algorithm>
#include <cmath>
#include <optional>

#include "library_test.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;

struct Filtering {
  Shape image;  // Batch, height, width, channels.
  Shape weights;
  std::string border;
  bool flips = true;
};

constexpr float kBorderValue = 5;

// The pixel that an index stands for, found by walking back into the image.
std::optional<std::int64_t> pixel_at(std::int64_t i, std::int64_t size, const std::string& border) {
  while (i < 0 || i >= size) {
    if (border == "constant") return std::nullopt;
    if (border == "nearest" || size == 1) return i < 0 ? 0 : size - 1;
    if (border == "wrap") i += i < 0 ? size : -size;
    if (border == "reflect") i = i < 0 ? -1 - i : 2 * size - 1 - i;
    if (border == "mirror") i = i < 0 ? -i : 2 * size - 2 - i;
  }
  return i;
}

// For each result along an axis and each weight, the pixel that they meet at.
std::vector<std::vector<std::optional<std::int64_t>>> meetings(const Filtering& filtering,
                                                               int axis) {
  const auto size = static_cast<std::int64_t>(filtering.image[axis + 1]);
  const auto taps = static_cast<std::int64_t>(filtering.weights[axis]);
  const bool is_valid = filtering.border == "valid";
  std::vector<std::vector<std::optional<std::int64_t>>> all(
      is_valid ? std::max<std::int64_t>(size - taps + 1, 0) : size);
  for (std::int64_t i = 0; i < std::ssize(all); ++i) {
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      const std::int64_t valid = i + (filtering.flips ? taps - 1 - tap : tap);
      const std::int64_t centred = filtering.flips ? i + taps / 2 - tap : i + tap - taps / 2;
      all[i].push_back(pixel_at(is_valid ? valid : centred, size, filtering.border));
    }
  }
  return all;
}

struct ConvolveTest : LibraryTest {
  template <typename In = float, typename Out = float>
  void check(const Filtering& filtering) const {
    const Shape& shape = filtering.image;
    const auto image = random_values<In>(shape[0] * shape[1] * shape[2] * shape[3], 0, 100);
    const auto weights = random_values<float>(filtering.weights[0] * filtering.weights[1], -3, 3);
    const auto rows = meetings(filtering, 0);
    const auto columns = meetings(filtering, 1);
    std::vector<Out> expected(shape[0] * rows.size() * columns.size() * shape[3]);
    for (std::size_t at = 0; at < expected.size(); ++at) {
      const std::size_t pixel = at / shape[3];
      const In* plane =
          &image[pixel / columns.size() / rows.size() * (image.size() / shape[0]) + at % shape[3]];
      const float* weight = weights.data();
      float sum = 0;
      for (const auto& y : rows[pixel / columns.size() % rows.size()]) {
        for (const auto& x : columns[pixel % columns.size()]) {
          sum += *weight++ * (x && y ? static_cast<float>(plane[(*y * shape[2] + *x) * shape[3]])
                                     : kBorderValue);
        }
      }
      expected[at] = static_cast<Out>(sum);
    }
    const Settings settings{{"border", filtering.border},
                            {"border_value", "5"},
                            {"flip", filtering.flips ? "true" : "false"},
                            {"channels_last", "true"}};
    EXPECT_TRUE(same(run<Out>("convolve", {shape[0], rows.size(), columns.size(), shape[3]},
                              {{image, shape}, {weights, filtering.weights}}, settings),
                     expected))
        << testing::PrintToString(shape) << testing::PrintToString(filtering.weights)
        << filtering.border;
  }
};

GANTRY_CONFORMANCE_SUITE(Convolve, ConvolveTest);

TEST_P(Convolve, FiltersABatchOfColourImages) {
  check<std::uint8_t, std::int16_t>({{2, 37, 71, 3}, {3, 2}, "constant"});
}

// The values are those of scipy.ndimage's convolve and correlate.
TEST_P(Convolve, FlipsAndCentresAsSciPyDoes) {
  if (!builds_quickly()) GTEST_SKIP();
  const Values impulse(std::vector<float>{0, 0, 1, 0, 0}, {1, 5});
  const Values weights(std::vector<float>{1, 2, 3, 4}, {1, 4});
  EXPECT_THAT(run<float>("convolve", {1, 5}, {impulse, weights}), ElementsAre(1, 2, 3, 4, 0));
  EXPECT_THAT(run<float>("convolve", {1, 5}, {impulse, weights}, {{"flip", "false"}}),
              ElementsAre(0, 4, 3, 2, 1));
}

TEST_P(Convolve, EveryBorderEvenIfTheWeightsOutgrowTheImage) {
  if (!builds_quickly()) GTEST_SKIP();
  for (const char* border : {"constant", "nearest", "reflect", "mirror", "wrap", "valid"}) {
    for (const Shape& image : {Shape{1, 19, 83, 1}, {2, 9, 1, 1}, {1, 11, 3, 1}, {1, 0, 5, 1}}) {
      check({image, {2, 13}, border});
    }
  }
}

TEST_P(Convolve, TallWeightsAndOtherDtypes) {
  if (!builds_quickly()) GTEST_SKIP();
  check<std::uint16_t>({{1, 43, 21, 2}, {19, 1}, "reflect", false});
  if (device().supports(GANTRY_FEATURE_FP64))
    check<double, double>({{1, 3, 9, 1}, {5, 3}, "mirror"});
}

TEST_P(Convolve, IntegersRoundAndSaturate) {
  if (!builds_quickly()) GTEST_SKIP();
  const Values image(std::vector<float>{-4, 3, 5, 600}, {1, 4});
  EXPECT_THAT(run<std::uint8_t>("convolve", {1, 4}, {image, {std::vector{0.5F}, {1, 1}}}),
              ElementsAre(0, 2, 2, 255));
}

TEST_P(Convolve, BadRequestsNameTheCause) {
  const Values image(std::vector<float>(12), {3, 4});
  EXPECT_ERROR(INVALID_ARGUMENT, "'weights' has the shape [3], but must have two axes",
               run<float>("convolve", {3, 4}, {image, std::vector<float>(3)}));
  EXPECT_ERROR(INVALID_ARGUMENT, "'out' has the shape [3, 4], but must have [1, 1]",
               run<float>("convolve", {3, 4}, {image, image}, {{"border", "valid"}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "'image' is int32",
               run<float>("convolve", {3, 4}, {{std::vector<int>(12), {3, 4}}, image}));
}

}  // namespace
}  // namespace gantry::library_test
