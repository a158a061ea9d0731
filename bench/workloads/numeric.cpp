// Workloads of arithmetic, with one work-item for each element of an array.
#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "workload.hpp"

namespace gantry::bench {
namespace {

Workload black_scholes(Size size) {
  const int n = by_size(size, 4096, 1 << 19, 1 << 24);
  const float rate = 0.02f, volatility = 0.3f;
  Random random;
  const auto price = random.values(n, 5.0f, 30.0f);
  const auto strike = random.values(n, 1.0f, 100.0f);
  const auto years = random.values(n, 0.25f, 10.0f);
  const auto cdf = [](double d) { return std::erfc(-d / std::sqrt(2.0)) / 2; };
  const Array<float> call(n), put(n);
  for_each_index(n, [&](int i) {
    const double s = price[i], t = years[i];
    const double discounted = strike[i] * std::exp(-rate * t);
    const double spread = volatility * std::sqrt(t);
    const double d = std::log(s / discounted) / spread + spread / 2;
    const double worth = s * cdf(d) - discounted * cdf(d - spread);
    call[i] = static_cast<float>(worth);
    put[i] = static_cast<float>(worth + discounted - s);
  });
  return over_array(n, {output(call, {1e-4}), output(put, {1e-4}), input(price), input(strike),
                        input(years), value(rate), value(volatility), value(n)});
}

Workload nbody(Size size) {
  const int n = by_size(size, 256, 4096, 16384);
  const float softening = 0.01f;
  const auto bodies = Random{}.values(4 * n, 0.0f, 4.0f);
  const Array<float> expected(4 * n);
  for_each_index(n, [&](int i) {
    std::array<double, 4> sum{};
    for (int j = 0; j < n; ++j) {
      const auto d = [&](int axis) { return double{bodies[4 * j + axis]} - bodies[4 * i + axis]; };
      const double squared = d(0) * d(0) + d(1) * d(1) + d(2) * d(2) + softening;
      const double pull = bodies[4 * j + 3] / (squared * std::sqrt(squared));
      for (int axis = 0; axis < 3; ++axis) sum[axis] += d(axis) * pull;
    }
    std::ranges::copy(sum, &expected[4 * i]);
  });
  // A float sum's error grows with its terms, which here mostly cancel.
  return {{n}, {64}, {output(expected, {1e-6 * n}), input(bodies), value(softening), value(n)}};
}

Workload kmeans(Size size) {
  constexpr int kClusters = 16, kFeatures = 16;
  const int n = by_size(size, 2000, 100'000, 2'000'000);
  Random random;
  const auto points = random.values(n * kFeatures, 0.0f, 1.0f);
  const auto centres = random.values(kClusters * kFeatures, 0.0f, 1.0f);
  const auto labels = tabulate<int>(n, [&](int i) {
    std::array<double, kClusters> distances{};
    for (int feature = 0; feature < kFeatures; ++feature) {
      for (int c = 0; c < kClusters; ++c) {
        const double d = double{points[feature * n + i]} - centres[c * kFeatures + feature];
        distances[c] += d * d;
      }
    }
    return std::ranges::min_element(distances) - distances.begin();
  });
  // Rounding decides the few points that lie half-way between two centres.
  return over_array(n, {output(labels, {.outliers = 5e-5}), input(points), input(centres), value(n),
                        value(kClusters), value(kFeatures)});
}

Workload matvec(Size size) {
  const auto matrix = by_size<Extent>(size, {100, 200}, {1000, 1024}, {1000, 32768});
  Random random;
  const auto a = random.values(matrix.area(), -1.0, 1.0);
  const auto x = random.values(matrix.width, -1.0, 1.0);
  const auto y = tabulate<double>(matrix.height, [&](int row) {
    return std::inner_product(x.begin(), x.end(), &a[row * matrix.width], 0.0);
  });
  return {{matrix.height},
          {64},
          {output(y, {1e-12}), input(a), input(x), value(matrix.height), value(matrix.width)}};
}

// A particle is its position, its velocity and its age.
Workload particles(Size size) {
  constexpr int kFields = 7;
  const int n = by_size(size, 5000, 250'000, 6'000'000);
  const float gravity = 9.8f, dt = 0.01f;
  const auto before = Random{}.values(kFields * n, -0.1f, 1.1f);
  const auto after = tabulate<float>(before.size(), [&](int i) { return before[i]; });
  for_each_index(n, [&](int i) {
    float* position = &after[kFields * i];
    float* velocity = position + 3;
    for (const int axis : {0, 2}) {
      const float inwards = 0.5f - position[axis];
      if (position[axis] < 0 || position[axis] > 1)
        velocity[axis] = std::copysign(velocity[axis], inwards);
    }
    velocity[1] = position[1] < 0 ? std::abs(velocity[1]) : velocity[1] - gravity * dt;
    position[1] = std::max(position[1], 0.0f);
    for (int axis = 0; axis < 3; ++axis) position[axis] += velocity[axis] * dt;
    position[kFields - 1] += dt;
  });
  return over_array(n, {in_out(before, after, {1e-6}), value(gravity), value(dt), value(n)});
}

}  // namespace

std::vector<Benchmark> numeric_benchmarks() {
  return {{"black_scholes", black_scholes},
          {"nbody", nbody},
          {"kmeans", kmeans},
          {"matvec", matvec},
          {"particles", particles}};
}

}  // namespace gantry::bench
