// Workloads that search, hash or follow indices.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

#include "workload.hpp"

namespace gantry::bench {
namespace {

// Rows of 4 to 28 entries, scattered over a band round the diagonal.
Workload spmv(Size size) {
  const int rows = by_size(size, 1 << 10, 1 << 16, 1 << 21);
  const int band = std::min(rows / 2, 2000);
  Random random;
  const auto starts = random.values(rows + 1, 4, 28);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  const auto columns = random.values(starts[rows], -band, band);
  const auto values = random.values(starts[rows], -1.0f, 1.0f);
  const auto x = random.values(rows, -1.0f, 1.0f);
  const auto y = tabulate<float>(rows, [&](int row) {
    std::sort(columns.begin() + starts[row], columns.begin() + starts[row + 1]);
    double sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; ++j) {
      columns[j] = (columns[j] + row + rows) % rows;
      sum += double{values[j]} * x[columns[j]];
    }
    return sum;
  });
  return {{rows},
          {128},
          {output(y, {1e-5}), input(starts), input(columns), input(values), input(x), value(rows)}};
}

Workload binary_search(Size size) {
  const int n = by_size(size, 2003, 200'000, 1 << 22);  // The small size is prime.
  const int length = by_size(size, 5000, 100'000, 1'000'000);
  Random random;
  const auto sorted = random.values(length, 0, 100);
  std::partial_sum(sorted.begin(), sorted.end(), sorted.begin());
  const auto keys = random.values(n, 0, sorted[length - 1]);
  const auto places = tabulate<int>(n, [&](int i) {
    return std::lower_bound(sorted.begin(), sorted.end(), keys[i]) - sorted.begin();
  });
  return over_array(n, {output(places), input(sorted), input(keys), value(length), value(n)});
}

unsigned murmur3(std::span<const unsigned> words) {
  unsigned h = 0;
  for (const unsigned word : words) {
    h = std::rotl(h ^ (std::rotl(word * 0xcc9e2d51, 15) * 0x1b873593), 13) * 5 + 0xe6546b64;
  }
  h ^= words.size_bytes();
  h = (h ^ (h >> 16)) * 0x85ebca6b;
  h = (h ^ (h >> 13)) * 0xc2b2ae35;
  return h ^ (h >> 16);
}

Workload hash(Size size) {
  constexpr int kWords = 6, kBuckets = 1'000'003;
  const int n = by_size(size, 4096, 1 << 18, 12'000'000);
  const auto records = Random{}.values(n * kWords, 0u, ~0u);
  const auto buckets = tabulate<unsigned>(
      n, [&](int i) { return murmur3({&records[i * kWords], kWords}) % kBuckets; });
  return over_array(n, {output(buckets), input(records), value(kWords), value(kBuckets), value(n)});
}

Workload neighbours(Size size) {
  constexpr int kNearest = 8, kPoints = 128;
  const int n = by_size(size, 128, 10'000, 500'000);
  Random random;
  const auto queries = random.values(2 * n, 0.0f, 1.0f);
  const auto points = random.values(2 * kPoints, 0.0f, 1.0f);
  const auto means = tabulate<float>(n, [&](int i) {
    std::array<double, kPoints> distances{};
    for (int j = 0; j < kPoints; ++j) {
      const double dx = points[2 * j] - queries[2 * i], dy = points[2 * j + 1] - queries[2 * i + 1];
      distances[j] = std::sqrt(dx * dx + dy * dy);
    }
    std::ranges::nth_element(distances, distances.begin() + kNearest);
    return std::accumulate(distances.begin(), distances.begin() + kNearest, 0.0) / kNearest;
  });
  return {
      {n}, {64}, {output(means, {1e-6}), input(queries), input(points), value(kPoints), value(n)}};
}

}  // namespace

std::vector<Benchmark> irregular_benchmarks() {
  return {
      {"spmv", spmv}, {"binary_search", binary_search}, {"hash", hash}, {"neighbours", neighbours}};
}

}  // namespace gantry::bench
