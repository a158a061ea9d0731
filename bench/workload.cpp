#include "workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gantry::bench {

std::string compare(const std::vector<double>& actual, const std::vector<double>& expected,
                    Tolerance tolerance) {
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double allowed = tolerance.error * std::max(1.0, std::abs(expected[i]));
    if (std::abs(actual[i] - expected[i]) <= allowed) continue;
    if (wrong++ == 0) first = i;
  }
  if (wrong <= tolerance.outliers * expected.size()) return "";
  return fmt::format("{} of {} elements are wrong; element {} is {}, not {}", wrong,
                     expected.size(), first, actual[first], expected[first]);
}

Argument value(int number) { return {Argument::Kind::Value, input(std::vector{number}).bytes}; }
Argument value(float number) { return {Argument::Kind::Value, input(std::vector{number}).bytes}; }
Argument local_memory(std::size_t bytes) { return {Argument::Kind::Local, Bytes(bytes)}; }

}  // namespace gantry::bench
