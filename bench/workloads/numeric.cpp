// Workloads with one work-item for each element of an array.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "workload.hpp"

namespace gantry::bench {
namespace {

Workload saxpy(int n) {
  const float a = 0.25f;
  Random random;
  const auto x = random.values(n, -1.0f, 1.0f);
  const auto y = random.values(n, -1.0f, 1.0f);
  std::vector<double> expected(n);
  for (int i = 0; i < n; ++i) expected[i] = double{a} * x[i] + y[i];
  return {{x.size()}, {256}, {in_out(y, expected, {1e-6}), input(x), value(a), value(n)}};
}

Workload black_scholes() {
  constexpr int kOptions = 1 << 19;
  const float rate = 0.02f, volatility = 0.3f;
  Random random;
  const auto price = random.values(kOptions, 5.0f, 30.0f);
  const auto strike = random.values(kOptions, 1.0f, 100.0f);
  const auto years = random.values(kOptions, 0.25f, 10.0f);
  const auto cdf = [](double d) { return std::erfc(-d / std::sqrt(2.0)) / 2; };
  std::vector<double> call(kOptions), put(kOptions);
  for (int i = 0; i < kOptions; ++i) {
    const double s = price[i], t = years[i];
    const double discounted = strike[i] * std::exp(-rate * t);
    const double spread = volatility * std::sqrt(t);
    const double d = std::log(s / discounted) / spread + spread / 2;
    call[i] = s * cdf(d) - discounted * cdf(d - spread);
    put[i] = call[i] + discounted - s;
  }
  return {{kOptions},
          {256},
          {output<float>(call, {1e-4}), output<float>(put, {1e-4}), input(price), input(strike),
           input(years), value(rate), value(volatility), value(kOptions)}};
}

Workload nbody() {
  constexpr std::size_t kBodies = 4096;
  const float softening = 0.01f;
  const auto bodies = Random{}.values(4 * kBodies, 0.0f, 4.0f);
  std::vector<double> expected(bodies.size());
  for (std::size_t i = 0; i < bodies.size(); i += 4) {
    for (std::size_t j = 0; j < bodies.size(); j += 4) {
      const auto d = [&](int axis) { return double{bodies[j + axis]} - bodies[i + axis]; };
      const double squared = d(0) * d(0) + d(1) * d(1) + d(2) * d(2) + softening;
      const double pull = bodies[j + 3] / (squared * std::sqrt(squared));
      for (int axis = 0; axis < 3; ++axis) expected[i + axis] += d(axis) * pull;
    }
  }
  return {{kBodies},
          {64},
          {output<float>(expected, {2e-3}), input(bodies), value(softening), value(int{kBodies})}};
}

// Rows of 4 to 28 entries, scattered over a band round the diagonal.
Workload spmv() {
  constexpr int kRows = 1 << 16;
  Random random;
  auto starts = random.values(kRows + 1, 4, 28);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  auto columns = random.values(starts.back(), -2000, 2000);
  const auto values = random.values(starts.back(), -1.0f, 1.0f);
  const auto x = random.values(kRows, -1.0f, 1.0f);
  std::vector<double> expected(kRows);
  for (int row = 0; row < kRows; ++row) {
    std::sort(columns.begin() + starts[row], columns.begin() + starts[row + 1]);
    for (int j = starts[row]; j < starts[row + 1]; ++j) {
      columns[j] = (columns[j] + row + kRows) % kRows;
      expected[row] += double{values[j]} * x[columns[j]];
    }
  }
  return {{kRows},
          {128},
          {output<float>(expected, {1e-5}), input(starts), input(columns), input(values), input(x),
           value(kRows)}};
}

Workload kmeans() {
  constexpr int kPoints = 100'000, kClusters = 16, kFeatures = 16;
  constexpr std::size_t kGroup = 256;
  Random random;
  const auto points = random.values(std::size_t{kPoints} * kFeatures, 0.0f, 1.0f);
  const auto centres = random.values(std::size_t{kClusters} * kFeatures, 0.0f, 1.0f);
  std::vector<double> labels(kPoints);
  for (int i = 0; i < kPoints; ++i) {
    std::vector<double> distances(kClusters);
    for (int k = 0; k < kClusters * kFeatures; ++k) {
      const double d = double{points[k % kFeatures * kPoints + i]} - centres[k];
      distances[k / kFeatures] += d * d;
    }
    labels[i] = std::ranges::min_element(distances) - distances.begin();
  }
  // Rounding decides the few points that lie half-way between two centres.
  return {{(kPoints + kGroup - 1) / kGroup * kGroup},
          {kGroup},
          {output<int>(labels, {.outliers = 5e-5}), input(points), input(centres), value(kPoints),
           value(kClusters), value(kFeatures)}};
}

}  // namespace

std::vector<Benchmark> numeric_benchmarks() {
  return {{"saxpy", [] { return saxpy(1 << 20); }},
          {"black_scholes", black_scholes},
          {"nbody", nbody},
          {"spmv", spmv},
          {"kmeans", kmeans}};
}

Benchmark latency_benchmark() {
  return {"saxpy", [] { return saxpy(256); }};
}

}  // namespace gantry::bench
