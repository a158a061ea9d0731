// Workloads whose work-items combine their results in local memory.
#include <algorithm>
#include <numeric>

#include "workload.hpp"

namespace gantry::bench {
namespace {

constexpr int kGroup = 256;

Workload matmul(Size size) { return matrix_product(by_size(size, 64, 512, 1024)); }

Workload reduction(Size size) {
  const int n = by_size(size, 1 << 14, 1 << 21, 1 << 25);
  const auto in = Random{}.values(n, 0.0f, 1.0f);
  const auto sums = tabulate<float>(n / kGroup, [&](int group) {
    const float* first = &in[group * kGroup];
    return std::accumulate(first, first + kGroup, 0.0);
  });
  return {{n},
          {kGroup},
          {output(sums, {1e-5}), input(in), local_memory(kGroup * sizeof(float)), value(n)}};
}

Workload histogram(Size size) {
  const int n = by_size(size, 1 << 15, 1 << 22, 1 << 27);
  const auto data = Random{}.values<std::uint8_t>(n, 0, 255);
  const auto bins = zeros<unsigned>(256);
  for (const std::uint8_t byte : data) ++bins[byte];
  return {{n / 64}, {kGroup}, {output(bins), input(data), value(n)}};
}

Workload scan(Size size) {
  const int n = by_size(size, 10'000, 1'000'000, 30'000'000);
  const auto in = Random{}.values(n, 0, 1000);
  const Array<int> sums(n);
  for_each_index((n + kGroup - 1) / kGroup, [&](int group) {
    const int first = group * kGroup;
    std::partial_sum(&in[first], in.begin() + std::min(first + kGroup, n), &sums[first]);
  });
  return {{n}, {kGroup}, {output(sums), input(in), value(n)}};
}

}  // namespace

std::vector<Benchmark> group_benchmarks() {
  return {{"matmul", matmul, Trait::NeedsLocalSize},
          {"reduction", reduction, Trait::NeedsLocalSize},
          {"histogram", histogram},
          {"scan", scan, Trait::NeedsLocalSize}};
}

}  // namespace gantry::bench
