#include "workload.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>

namespace gantry::bench {
namespace {

template <typename T>
Argument value_of(T number) {
  const auto owner = std::make_shared<T>(number);
  return {Argument::Kind::Value, std::as_bytes(std::span(owner.get(), 1)), owner};
}

}  // namespace

Shape Workload::shape(bool with_local) const {
  if (!with_local) return {global, {}};
  Shape rounded{global, local};
  for (std::size_t axis = 0; axis < global.size(); ++axis) {
    rounded.global[axis] = (global[axis] + local[axis] - 1) / local[axis] * local[axis];
  }
  return rounded;
}

double Workload::traffic() const {
  std::size_t bytes = 0;
  for (const Argument& argument : arguments) {
    if (argument.kind != Argument::Kind::Buffer) continue;
    bytes += argument.bytes.size() * (argument.is_updated ? 2 : 1);
  }
  return static_cast<double>(bytes);
}

template <typename T>
std::string compare(const T* actual, const Array<T>& expected, Tolerance tolerance) {
  const auto is_wrong = [&](int i) {
    const double wanted = expected[i];
    const double unit = std::is_integral_v<T> ? 1.0 : std::max(1.0, std::abs(wanted));
    return !(std::abs(actual[i] - wanted) <= tolerance.error * unit);
  };
  std::atomic<int> wrong = 0;
  in_parallel(expected.size(), [&](int begin, int end) {
    if (std::memcmp(actual + begin, &expected[begin], (end - begin) * sizeof(T)) == 0) return;
    int found = 0;
    for (int i = begin; i < end; ++i) found += is_wrong(i);
    wrong += found;
  });
  if (wrong <= tolerance.outliers * expected.size()) return "";
  int first = 0;
  while (!is_wrong(first)) ++first;
  return fmt::format("{} of {} elements are wrong; element {} is {}, not {}", wrong.load(),
                     expected.size(), first, actual[first], expected[first]);
}

template std::string compare(const std::uint8_t*, const Array<std::uint8_t>&, Tolerance);
template std::string compare(const std::int16_t*, const Array<std::int16_t>&, Tolerance);
template std::string compare(const std::uint16_t*, const Array<std::uint16_t>&, Tolerance);
template std::string compare(const int*, const Array<int>&, Tolerance);
template std::string compare(const unsigned*, const Array<unsigned>&, Tolerance);
template std::string compare(const float*, const Array<float>&, Tolerance);
template std::string compare(const double*, const Array<double>&, Tolerance);

Argument value(int number) { return value_of(number); }
Argument value(float number) { return value_of(number); }

Argument local_memory(int bytes) {
  const Array<std::byte> unused(bytes);
  return {Argument::Kind::Local, unused.bytes(), unused.owner()};
}

Workload over_array(int count, std::vector<Argument> arguments) {
  return {{count}, {256}, std::move(arguments)};
}

Workload over_image(Extent extent, std::vector<Argument> arguments) {
  return {{extent.width, extent.height}, {16, 16}, std::move(arguments)};
}

Workload matrix_product(int n) {
  Random random;
  const auto a = random.values(n * n, -1.0f, 1.0f);
  const auto b = random.values(n * n, -1.0f, 1.0f);
  const Array<float> c(n * n);
  for_each_index(n, [&](int row) {
    std::vector<double> sums(n);
    for (int k = 0; k < n; ++k) {
      const double factor = a[row * n + k];
      for (int column = 0; column < n; ++column) sums[column] += factor * b[k * n + column];
    }
    std::ranges::copy(sums, &c[row * n]);
  });
  return over_image({n, n}, {output(c, {1e-4}), input(a), input(b), value(n)});
}

}  // namespace gantry::bench
