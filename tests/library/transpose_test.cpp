#include <algorithm>
#include <complex>
#include <numeric>

#include "library_test.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;

struct TransposeTest : LibraryTest {
  template <typename T>
  void check(const Shape& shape, const std::vector<std::size_t>& order) const {
    Shape steps(shape.size(), 1);
    std::exclusive_scan(shape.rbegin(), shape.rend(), steps.rbegin(), std::uint64_t{1},
                        std::multiplies{});
    Shape turned;
    std::string axes;
    for (const std::size_t axis : order) {
      turned.push_back(shape[axis]);
      axes += (axes.empty() ? "" : ",") + std::to_string(axis);
    }
    const auto in = random_values<T>(steps[0] * shape[0], 0, 1 << 30);
    std::vector<T> expected(in.size());
    for (std::uint64_t at = 0; at < in.size(); ++at) {
      std::uint64_t from = 0;
      for (std::uint64_t rest = at, i = order.size(); i-- > 0; rest /= turned[i]) {
        from += rest % turned[i] * steps[order[i]];
      }
      expected[at] = in[from];
    }
    EXPECT_TRUE(same(run<T>("transpose", turned, {{in, shape}}, {{"axes", axes}}), expected))
        << testing::PrintToString(shape) << " by " << axes;
  }
};

GANTRY_CONFORMANCE_SUITE(Transpose, TransposeTest);

TEST_P(Transpose, SwapsTheLastTwoAxesByDefault) {
  EXPECT_THAT(run<int>("transpose", {2, 2, 2}, {{std::vector{1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2}}}),
              ElementsAre(1, 3, 2, 4, 5, 7, 6, 8));
  EXPECT_TRUE(run<int>("transpose", {3, 0}, {{std::vector<int>{}, {0, 3}}}).empty());
}

TEST_P(Transpose, TilesWithRaggedEdges) {
  check<float>({3, 67, 131}, {0, 2, 1});
  check<std::uint8_t>({3, 132, 140}, {0, 2, 1});
}

TEST_P(Transpose, ChannelsBecomePlanes) { check<std::uint8_t>({13, 11, 3}, {2, 0, 1}); }

TEST_P(Transpose, EveryOrderOfFourAxes) {
  if (!builds_quickly()) GTEST_SKIP();
  for (const Shape& shape : {Shape{3, 37, 1, 41}, {11, 2, 9, 3}}) {
    std::vector<std::size_t> order{0, 1, 2, 3};
    do check<int>(shape, order);
    while (std::ranges::next_permutation(order).found);
  }
  check<int>({1, 1}, {1, 0});
}

TEST_P(Transpose, EverySizeOfElement) {
  if (!builds_quickly()) GTEST_SKIP();
  check<std::uint8_t>({1103, 1097}, {1, 0});
  check<std::uint16_t>({131, 9}, {1, 0});
  check<std::uint16_t>({70, 3, 66}, {2, 1, 0});
  check<float>({1103, 1097}, {1, 0});
  check<double>({67, 71}, {1, 0});
  check<std::complex<double>>({37, 35}, {1, 0});
}

TEST_P(Transpose, BadRequestsNameTheCause) {
  const Values in(std::vector<int>(6), {2, 3});
  EXPECT_ERROR(INVALID_ARGUMENT, "'out' has the shape [2, 3], but must have [3, 2]",
               run<int>("transpose", {2, 3}, {in}));
  EXPECT_ERROR(INVALID_ARGUMENT, "must have at least 2 axes",
               run<int>("transpose", {6}, {std::vector<int>(6)}));
  for (const char* axes : {"0,0", "1", "0,1,2", "0,-3", "x,0"}) {
    EXPECT_ERROR(INVALID_ARGUMENT, "'axes' must list each of its 2 axes once",
                 run<int>("transpose", {6}, {in}, {{"axes", axes}}));
  }
}

}  // namespace
}  // namespace gantry::library_test
