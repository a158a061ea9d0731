// convolve, against a vectorised loop on the processor. On the GPU the peer is a copy, which only
// small weights can keep up with; convolve_peers.py times CuPy and PyTorch.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "gantry/names.hpp"
#include "row.hpp"

namespace gantry::bench::operations {
namespace {

// Correlates a row of a square image, which has zeros outside. `row` has room for those.
template <int kTaps, typename T>
BENCH_VECTORISED void filter_row(T* __restrict out, const T* __restrict image,
                                 const float* __restrict weights, int side, int y,
                                 float* __restrict row, float* __restrict sums) {
  constexpr int kReach = kTaps / 2;
  std::fill_n(sums, side, 0.0F);
  for (int i = std::max(kReach - y, 0); i < std::min(side + kReach - y, kTaps); ++i) {
    std::copy_n(image + std::int64_t{y + i - kReach} * side, side, row + kReach);
    for (int x = 0; x < side; ++x) {
      float sum = sums[x];
      for (int j = 0; j < kTaps; ++j) sum = std::fma(row[x + j], weights[i * kTaps + j], sum);
      sums[x] = sum;
    }
  }
  // The weights are such that nothing need saturate.
  for (int x = 0; x < side; ++x)
    out[x] = static_cast<T>(std::is_integral_v<T> ? sums[x] + 0.5F : sums[x]);
}

template <int kTaps, typename T>
void filter_rows(T* out, const T* image, const float* weights, int side) {
#pragma omp parallel
  {
    std::vector<float> row(side + kTaps);
    std::vector<float> sums(side);
#pragma omp for
    for (int y = 0; y < side; ++y) {
      filter_row<kTaps>(out + std::int64_t{y} * side, image, weights, side, y, row.data(),
                        sums.data());
    }
  }
}

template <typename T, int kTaps>
Row convolve_row(std::uint64_t side) {
  const auto loop = [side](const Addresses& at) {
    filter_rows<kTaps>(at.at<T>(0), at.at<T>(1), at.at<float>(2), static_cast<int>(side));
  };
  return {"convolve", fmt::format("{0} {1}x{1} by {2}x{2}", name_of(dtype_of<T>()), side, kTaps),
          [=] {
            return Problem{.operands = {Data::output(dtype_of<T>(), {side, side}),
                                        Data::random(dtype_of<T>(), {side, side}, 0, 255),
                                        Data::random(GANTRY_DTYPE_FLOAT32, {kTaps, kTaps}, 0,
                                                     1.0 / (kTaps * kTaps))},
                           .settings = {{"flip", "false"}},
                           .host_peer = host_peer("loop", loop),
                           .cuda_peer = copy_peer(),
                           .reference = loop,
                           .tolerance = std::is_integral_v<T> ? 0.015 : 1e-5};
          }};
}

}  // namespace

void add_convolve_rows(Rows& rows) {
  rows.push_back(convolve_row<float, 3>(256));
  rows.push_back(convolve_row<float, 3>(4096));
  rows.push_back(convolve_row<float, 7>(4096));
  rows.push_back(convolve_row<float, 15>(4096));
  rows.push_back(convolve_row<std::uint8_t, 5>(256));
  rows.push_back(convolve_row<std::uint8_t, 5>(4096));
}

}  // namespace gantry::bench::operations
