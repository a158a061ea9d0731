// Workloads with one work-item for each pixel of an image.
#include <algorithm>
#include <complex>

#include "workload.hpp"

namespace gantry::bench {
namespace {

constexpr int kWidth = 1280;
constexpr int kHeight = 1024;
constexpr std::size_t kPixels = std::size_t{kWidth} * kHeight;

template <typename Function>
std::vector<double> image_of(Function pixel) {
  std::vector<double> image;
  image.reserve(kPixels);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) image.push_back(pixel(x, y));
  }
  return image;
}

Workload over_image(std::vector<Argument> arguments) {
  return {{kWidth, kHeight}, {16, 16}, std::move(arguments)};
}

Workload mandelbrot() {
  const float left = -2.25f, top = -1.25f, step = 2.5f / kHeight;
  const int limit = 256;
  const auto expected = image_of([&](int x, int y) {
    const std::complex c{left + x * step, top + y * step};
    int count = 0;
    for (std::complex<float> z; count < limit && std::norm(z) <= 4; z = z * z + c) ++count;
    return count;
  });
  // Near the set's edge, the count depends on which products are fused.
  return over_image({output<int>(expected, {.outliers = 5e-3}), value(kWidth), value(kHeight),
                     value(left), value(top), value(step), value(limit)});
}

Workload convolution() {
  Random random;
  const auto in = random.values(kPixels, 0.0f, 1.0f);
  const auto weights = random.values(25, 0.0f, 0.08f);
  const auto expected = image_of([&](int x, int y) {
    double sum = 0;
    for (int k = 0; k < 25; ++k) {
      const int column = std::clamp(x + k % 5 - 2, 0, kWidth - 1);
      const int row = std::clamp(y + k / 5 - 2, 0, kHeight - 1);
      sum += double{weights[k]} * in[row * kWidth + column];
    }
    return sum;
  });
  return over_image(
      {output<float>(expected, {1e-5}), input(in), input(weights), value(kWidth), value(kHeight)});
}

Workload stencil() {
  const float rate = 0.2f;
  const auto in = Random{}.values(kPixels, 0.0f, 1.0f);
  const auto at = [&](int x, int y) -> double { return in[y * kWidth + x]; };
  const auto expected = image_of([&](int x, int y) {
    if (x == 0 || y == 0 || x == kWidth - 1 || y == kHeight - 1) return 0.0;
    const double around = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
    return at(x, y) + rate * (around - 4 * at(x, y));
  });
  return over_image(
      {output<float>(expected, {1e-5}), input(in), value(rate), value(kWidth), value(kHeight)});
}

Workload transpose() {
  const auto in = Random{}.values(kPixels, 0.0f, 1.0f);
  std::vector<double> expected(kPixels);
  for (std::size_t i = 0; i < kPixels; ++i) expected[i % kWidth * kHeight + i / kWidth] = in[i];
  return over_image({output<float>(expected), input(in), value(kWidth), value(kHeight)});
}

}  // namespace

std::vector<Benchmark> grid_benchmarks() {
  return {{"mandelbrot", mandelbrot},
          {"convolution", convolution},
          {"stencil", stencil},
          {"transpose", transpose}};
}

}  // namespace gantry::bench
