// convolve, against a vectorised loop on the processor. On the GPU the peer is a copy, which only
// small weights can keep up with; convolve_peers.py times CuPy and PyTorch.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gantry/names.hpp"
#include "row.hpp"

namespace gantry::bench::operations {
namespace {

// A square image, which has zeros outside, and a thread's room for one row of it.
struct Filtering {
  void* out;
  const void* image;
  const float* weights;
  int side;
  float* padded_row;
  float* sums;
};

template <typename T, int kTaps>
[[gnu::always_inline]] inline void correlate_row(const Filtering& job, int y) {
  constexpr int kReach = kTaps / 2;
  const int side = job.side;
  T* __restrict out = static_cast<T*>(job.out) + std::int64_t{y} * side;
  float* __restrict row = job.padded_row;
  float* __restrict sums = job.sums;
  std::fill_n(sums, side, 0.0F);
  for (int i = std::max(kReach - y, 0); i < std::min(side + kReach - y, kTaps); ++i) {
    const T* pixels = static_cast<const T*>(job.image) + std::int64_t{y + i - kReach} * side;
    for (int x = 0; x < side; ++x) row[x + kReach] = pixels[x];
    std::array<float, kTaps> weights;
    std::copy_n(job.weights + std::ptrdiff_t{i} * kTaps, kTaps, weights.begin());
    for (int x = 0; x < side; ++x) {
      float sum = sums[x];
      for (int j = 0; j < kTaps; ++j) sum = std::fma(row[x + j], weights[j], sum);
      sums[x] = sum;
    }
  }
  // The weights are such that nothing need saturate.
  for (int x = 0; x < side; ++x)
    out[x] = static_cast<T>(std::is_integral_v<T> ? sums[x] + 0.5F : sums[x]);
}

// Clang makes no clones of a template, so each case has a function.
BENCH_VECTORISED void floats_by_3(const Filtering& job, int y) { correlate_row<float, 3>(job, y); }
BENCH_VECTORISED void floats_by_7(const Filtering& job, int y) { correlate_row<float, 7>(job, y); }
BENCH_VECTORISED void floats_by_15(const Filtering& job, int y) {
  correlate_row<float, 15>(job, y);
}
BENCH_VECTORISED void bytes_by_5(const Filtering& job, int y) {
  correlate_row<std::uint8_t, 5>(job, y);
}

using RowFilter = void (*)(const Filtering&, int);

void filter_rows(RowFilter filter, const Addresses& at, int side, int taps) {
#pragma omp parallel
  {
    std::vector<float> row(side + taps);
    std::vector<float> sums(side);
    const Filtering job{at.operands[0], at.operands[1], at.at<float>(2),
                        side,           row.data(),     sums.data()};
#pragma omp for
    for (int y = 0; y < side; ++y) filter(job, y);
  }
}

Row convolve_row(gantry_dtype dtype, std::uint64_t side, std::uint64_t taps, RowFilter filter) {
  const auto loop = [=](const Addresses& at) {
    filter_rows(filter, at, static_cast<int>(side), static_cast<int>(taps));
  };
  const double heaviest = 1.0 / static_cast<double>(taps * taps);
  return {"convolve", fmt::format("{0} {1}x{1} by {2}x{2}", name_of(dtype), side, taps), [=] {
            return Problem{
                .operands = {Data::output(dtype, {side, side}),
                             Data::random(dtype, {side, side}, 0, 255),
                             Data::random(GANTRY_DTYPE_FLOAT32, {taps, taps}, 0, heaviest)},
                .settings = {{"flip", "false"}},
                .host_peer = host_peer("loop", loop),
                .cuda_peer = copy_peer(),
                .reference = loop,
                .tolerance = dtype == GANTRY_DTYPE_UINT8 ? 0.015 : 1e-5};
          }};
}

}  // namespace

void add_convolve_rows(Rows& rows) {
  rows.push_back(convolve_row(GANTRY_DTYPE_FLOAT32, 256, 3, floats_by_3));
  rows.push_back(convolve_row(GANTRY_DTYPE_FLOAT32, 4096, 3, floats_by_3));
  rows.push_back(convolve_row(GANTRY_DTYPE_FLOAT32, 4096, 7, floats_by_7));
  rows.push_back(convolve_row(GANTRY_DTYPE_FLOAT32, 4096, 15, floats_by_15));
  rows.push_back(convolve_row(GANTRY_DTYPE_UINT8, 256, 5, bytes_by_5));
  rows.push_back(convolve_row(GANTRY_DTYPE_UINT8, 4096, 5, bytes_by_5));
}

}  // namespace gantry::bench::operations
