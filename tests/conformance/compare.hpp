// Comparing results, as in EXPECT_TRUE(same(actual, expected)).
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

namespace gantry::conformance {

// `complaint` says what is wrong with an element, or returns "". A failure lists the first few.
testing::AssertionResult check_each(std::size_t count,
                                    const std::function<std::string(std::size_t)>& complaint);

// Compares bits, so T must have no padding.
template <typename T>
testing::AssertionResult same(const std::vector<T>& actual, const std::vector<T>& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  const auto agree = [&](std::size_t first, std::size_t count) {
    return count == 0 || std::memcmp(static_cast<const void*>(&actual[first]), &expected[first],
                                     count * sizeof(T)) == 0;
  };
  if (agree(0, actual.size())) return testing::AssertionSuccess();
  return check_each(actual.size(), [&](std::size_t i) {
    if (agree(i, 1)) return std::string();
    return testing::PrintToString(actual[i]) + ", not " + testing::PrintToString(expected[i]);
  });
}

// Holds every 64-bit integer, and a reference for a double with bits to spare.
using Exact = long double;

// The distance from `actual` to `exact`, in units in the last place of T, which is float or double.
// It is 0 for the nearest T, and infinite for a wrong NaN, infinity or sign of zero. A float result
// may be flushed to zero, as OpenCL allows.
template <typename T>
double ulp_error(T actual, Exact exact);

}  // namespace gantry::conformance
