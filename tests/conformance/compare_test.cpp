// The suite is worth only as much as its checks, so these show that they can fail.
#include "compare.hpp"

#include <gmock/gmock.h>

#include <cfloat>
#include <cmath>

namespace gantry::conformance {
namespace {

TEST(Compare, NamesTheElementThatDiffers) {
  EXPECT_THAT(same<int>({1, 2, 3}, {1, 5, 3}).message(), testing::HasSubstr("[1] 2, not 5"));
  EXPECT_FALSE(same<int>({1}, {1, 2}));
  EXPECT_FALSE(same<float>({0.0f}, {-0.0f}));
}

TEST(Compare, CountsUnitsInTheLastPlace) {
  EXPECT_EQ(ulp_error(1 + 3 * FLT_EPSILON, 1), 3);
  EXPECT_EQ(ulp_error(8 + 16 * DBL_EPSILON, 8), 2);
  EXPECT_EQ(ulp_error(INFINITY, 1e39L), 0);
  EXPECT_EQ(ulp_error(NAN, NAN), 0);
  EXPECT_EQ(ulp_error(NAN, 1), INFINITY);
  EXPECT_EQ(ulp_error(FLT_MAX, INFINITY), INFINITY);
  EXPECT_EQ(ulp_error(0.0f, -0.0L), INFINITY);
}

}  // namespace
}  // namespace gantry::conformance
