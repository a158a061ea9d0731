// The peers of primitives.hpp on the processor.
#include <omp.h>

#include <algorithm>
#include <array>
#include <execution>
#include <numeric>
#include <parallel/algorithm>
#include <parallel/numeric>

#include "primitives.hpp"
#include "row.hpp"

namespace gantry::bench::operations {
namespace {

// With the library's own loops inlined, so that those are vectorised too. Only GCC can do both.
#ifdef __clang__
#define BENCH_VECTORISED_WHOLE BENCH_VECTORISED
#else
#define BENCH_VECTORISED_WHOLE [[gnu::flatten]] BENCH_VECTORISED
#endif

constexpr std::size_t kLargeCount = 100'000;

// Calls `body(begin, end)` for each thread's share of `count` things of `size` elements.
template <typename Body>
void share_out(std::size_t count, std::size_t size, Body body) {
  if (count * size < kLargeCount) return body(0, count);
#pragma omp parallel
  {
    const std::size_t threads = omp_get_num_threads();
    const std::size_t thread = omp_get_thread_num();
    body(count * thread / threads, count * (thread + 1) / threads);
  }
}

template <typename Body>
void for_each_row(const PrimitiveCall& call, Body body) {
  share_out(call.rows, call.length, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) body(row, row * call.length);
  });
}

BENCH_VECTORISED_WHOLE float total_of(const float* begin, const float* end) {
  return std::reduce(std::execution::unseq, begin, end);
}

BENCH_VECTORISED_WHOLE std::uint64_t total_of(const std::uint8_t* begin, const std::uint8_t* end) {
  return std::reduce(std::execution::unseq, begin, end, std::uint64_t{0},
                     std::plus<std::uint64_t>{});
}

BENCH_VECTORISED_WHOLE unsigned largest_of(const unsigned* begin, const unsigned* end) {
  return std::accumulate(begin, end, 0U, [](unsigned a, unsigned b) { return std::max(a, b); });
}

BENCH_VECTORISED void add_rows(float* totals, const float* in, std::size_t columns,
                               const PrimitiveCall& call) {
  std::fill_n(totals, columns, 0);
  for (int row = 0; row < call.rows; ++row, in += call.length) {
    for (std::size_t i = 0; i < columns; ++i) totals[i] += in[i];
  }
}

template <typename Out, typename In, typename Join>
void reduce_rows(const PrimitiveCall& call, Out (*reduce)(const In*, const In*), Join join) {
  Out* out = call.at<Out>(0);
  const In* in = call.at<In>(1);
  if (call.rows > 1 || static_cast<std::size_t>(call.length) < kLargeCount) {
    return for_each_row(call, [&](std::size_t row, std::size_t first) {
      out[row] = reduce(in + first, in + first + call.length);
    });
  }
  *out = 0;
  share_out(call.length, 1, [&](std::size_t begin, std::size_t end) {
    const Out mine = reduce(in + begin, in + end);
#pragma omp critical
    *out = join(*out, mine);
  });
}

template <typename T>
void scan_rows(const PrimitiveCall& call) {
  T* out = call.at<T>(0);
  const T* in = call.at<T>(1);
  if (call.rows == 1 && static_cast<std::size_t>(call.length) >= kLargeCount) {
    __gnu_parallel::partial_sum(in, in + call.length, out);
    return;
  }
  for_each_row(call, [&](std::size_t /*row*/, std::size_t first) {
    std::inclusive_scan(in + first, in + first + call.length, out + first);
  });
}

template <typename T>
void sort_rows(const PrimitiveCall& call) {
  T* out = call.at<T>(0);
  const T* in = call.at<T>(1);
  if (call.rows == 1) {
    std::copy_n(in, call.length, out);
    return __gnu_parallel::sort(out, out + call.length, __gnu_parallel::multiway_mergesort_tag());
  }
  for_each_row(call, [&](std::size_t /*row*/, std::size_t first) {
    std::sort(out + first, std::copy_n(in + first, call.length, out + first));
  });
}

void sort_pairs(const PrimitiveCall& call) {
  using Pair = std::pair<float, unsigned>;
  std::vector<Pair> pairs(call.length);
  for (int i = 0; i < call.length; ++i) pairs[i] = {call.at<float>(2)[i], call.at<unsigned>(3)[i]};
  __gnu_parallel::stable_sort(
      pairs.begin(), pairs.end(), [](const Pair& a, const Pair& b) { return a.first < b.first; },
      __gnu_parallel::multiway_mergesort_tag());
  for (int i = 0; i < call.length; ++i) {
    std::tie(call.at<float>(0)[i], call.at<unsigned>(1)[i]) = pairs[i];
  }
}

template <typename T>
void count_values(const PrimitiveCall& call) {
  auto* out = call.at<unsigned>(0);
  const T* in = call.at<T>(1);
  std::fill_n(out, kBins, 0);
  share_out(call.length, 1, [&](std::size_t begin, std::size_t end) {
    std::array<unsigned, kBins> counts{};
    for (std::size_t i = begin; i < end; ++i) {
      if constexpr (std::is_integral_v<T>) {
        ++counts[in[i]];
      } else if (in[i] >= 0 && in[i] <= 1) {
        ++counts[std::min(static_cast<int>(in[i] * kBins), kBins - 1)];
      }
    }
#pragma omp critical
    std::transform(counts.begin(), counts.end(), out, out, std::plus{});
  });
}

}  // namespace

void run_on_host(const PrimitiveCall& call) {
  switch (call.primitive) {
    case Primitive::SumFloats: return reduce_rows<float, float>(call, total_of, std::plus{});
    case Primitive::SumBytes:
      return reduce_rows<std::uint64_t, std::uint8_t>(call, total_of, std::plus{});
    case Primitive::MaxIntegers: return reduce_rows(call, largest_of, std::ranges::max);
    case Primitive::SumColumns:
      return share_out(call.length, call.rows, [&](std::size_t begin, std::size_t end) {
        add_rows(call.at<float>(0) + begin, call.at<float>(1) + begin, end - begin, call);
      });
    case Primitive::ScanFloats: return scan_rows<float>(call);
    case Primitive::ScanIntegers: return scan_rows<unsigned>(call);
    case Primitive::SortIntegers: return sort_rows<unsigned>(call);
    case Primitive::SortDoubles: return sort_rows<double>(call);
    case Primitive::SortPairs: return sort_pairs(call);
    case Primitive::CountBytes: return count_values<std::uint8_t>(call);
    case Primitive::CountFloats: return count_values<float>(call);
  }
}

}  // namespace gantry::bench::operations
