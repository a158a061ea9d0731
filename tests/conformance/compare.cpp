#include "compare.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace gantry::conformance {

testing::AssertionResult check_each(std::size_t count,
                                    const std::function<std::string(std::size_t)>& complaint) {
  constexpr std::size_t kShown = 6;
  std::size_t wrong = 0;
  std::string shown;
  for (std::size_t i = 0; i < count; ++i) {
    const std::string text = complaint(i);
    if (!text.empty() && wrong++ < kShown) shown += "\n  [" + std::to_string(i) + "] " + text;
  }
  if (wrong == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << wrong << " of " << count << " are wrong:" << shown;
}

template <typename T>
double ulp_error(T actual, Exact exact) {
  using Limits = std::numeric_limits<T>;
  constexpr double kWrong = std::numeric_limits<double>::infinity();
  if (std::isnan(exact) || std::isnan(actual)) {
    return std::isnan(exact) == std::isnan(actual) ? 0 : kWrong;
  }
  if (exact == 0) return actual == 0 && std::signbit(actual) == std::signbit(exact) ? 0 : kWrong;
  if (actual == static_cast<T>(exact)) return 0;
  if (std::isinf(exact)) return kWrong;
  if (std::is_same_v<T, float> && actual == 0 && std::abs(exact) < Limits::min()) return 0;
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(actual - exact), Limits::digits - 1 - exponent));
}

template double ulp_error(float, Exact);
template double ulp_error(double, Exact);

}  // namespace gantry::conformance
