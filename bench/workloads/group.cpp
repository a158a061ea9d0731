// Workloads whose work-items combine their results in local memory.
#include <cstdint>

#include "workload.hpp"

namespace gantry::bench {
namespace {

Workload matmul() {
  constexpr std::size_t kSize = 512;
  Random random;
  const auto a = random.values(kSize * kSize, -1.0f, 1.0f);
  const auto b = random.values(kSize * kSize, -1.0f, 1.0f);
  std::vector<double> expected(kSize * kSize);
  for (std::size_t row = 0; row < kSize; ++row) {
    for (std::size_t k = 0; k < kSize; ++k) {
      for (std::size_t column = 0; column < kSize; ++column) {
        expected[row * kSize + column] += double{a[row * kSize + k]} * b[k * kSize + column];
      }
    }
  }
  return {{kSize, kSize},
          {16, 16},
          {output<float>(expected, {1e-4}), input(a), input(b), value(int{kSize})}};
}

Workload reduction() {
  constexpr int kCount = 1 << 21;
  constexpr std::size_t kGroup = 256;
  const auto in = Random{}.values(kCount, 0.0f, 1.0f);
  std::vector<double> sums(kCount / kGroup);
  for (std::size_t i = 0; i < in.size(); ++i) sums[i / kGroup] += in[i];
  return {{kCount},
          {kGroup},
          {output<float>(sums, {1e-5}), input(in), local_memory(kGroup * sizeof(float)),
           value(kCount)}};
}

Workload histogram() {
  constexpr int kCount = 1 << 22;
  const auto data = Random{}.values<std::uint8_t>(kCount, 0, 255);
  std::vector<double> bins(256);
  for (const std::uint8_t byte : data) ++bins[byte];
  return {{kCount / 64}, {256}, {output<std::uint32_t>(bins), input(data), value(kCount)}};
}

}  // namespace

std::vector<Benchmark> group_benchmarks() {
  return {{"matmul", matmul}, {"reduction", reduction}, {"histogram", histogram}};
}

}  // namespace gantry::bench
