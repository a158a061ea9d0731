// Workloads with one work-item for each point of an image or a volume.
#include <algorithm>
#include <array>
#include <cmath>

#include "workload.hpp"

namespace gantry::bench {
namespace {

constexpr Extent kLargeImage{1280, 1024};
constexpr Extent kHugeImage{8192, 6144};

Workload mandelbrot(Size size) {
  const auto extent = by_size<Extent>(size, {80, 64}, kLargeImage, {3840, 3072});
  const float left = -2.25f, top = -1.25f, step = 2.5f / extent.height;
  const int limit = 256;
  const auto expected = image_of<int>(extent, [&](int x, int y) {
    int count = 0;
    for (float real = 0, imaginary = 0; count < limit; ++count) {
      if (real * real + imaginary * imaginary > 4) break;
      const float product = real * imaginary;
      real = real * real - imaginary * imaginary + (left + x * step);
      imaginary = 2 * product + (top + y * step);
    }
    return count;
  });
  // Near the set's edge, the count depends on which products are fused.
  return over_image(
      extent, {output(expected, {.outliers = 5e-3}), value(extent.width), value(extent.height),
               value(left), value(top), value(step), value(limit)});
}

Workload convolution(Size size) {
  const auto extent = by_size<Extent>(size, {100, 75}, kLargeImage, {5120, 4096});
  Random random;
  const auto in = random.values(extent.area(), 0.0f, 1.0f);
  const auto weights = random.values(25, 0.0f, 0.08f);
  const auto expected = image_of<float>(extent, [&](int x, int y) {
    double sum = 0;
    for (int k = 0; k < 25; ++k) {
      const int column = std::clamp(x + k % 5 - 2, 0, extent.width - 1);
      const int row = std::clamp(y + k / 5 - 2, 0, extent.height - 1);
      sum += double{weights[k]} * in[row * extent.width + column];
    }
    return sum;
  });
  return over_image(extent, {output(expected, {1e-5}), input(in), input(weights),
                             value(extent.width), value(extent.height)});
}

Workload stencil(Size size) {
  const auto extent = by_size<Extent>(size, {128, 128}, kLargeImage, kHugeImage);
  const float rate = 0.2f;
  const auto in = Random{}.values(extent.area(), 0.0f, 1.0f);
  const auto at = [&](int x, int y) -> double { return in[y * extent.width + x]; };
  const auto expected = image_of<float>(extent, [&](int x, int y) {
    if (extent.is_border(x, y)) return 0.0;
    const double around = at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1);
    return at(x, y) + rate * (around - 4 * at(x, y));
  });
  return over_image(extent, {output(expected, {1e-5}), input(in), value(rate), value(extent.width),
                             value(extent.height)});
}

Workload transpose(Size size) {
  const auto extent = by_size<Extent>(size, {144, 100}, kLargeImage, {8000, 5000});
  const auto in = Random{}.values(extent.area(), 0.0f, 1.0f);
  const auto expected = image_of<float>({extent.height, extent.width},
                                        [&](int x, int y) { return in[x * extent.width + y]; });
  return over_image(extent,
                    {output(expected), input(in), value(extent.width), value(extent.height)});
}

Workload sobel(Size size) {
  const auto extent = by_size<Extent>(size, {160, 120}, {1920, 1080}, kHugeImage);
  const auto in = Random{}.values<std::uint8_t>(extent.area(), 60, 180);
  const auto expected = image_of<std::uint8_t>(extent, [&](int x, int y) {
    if (extent.is_border(x, y)) return 0.0;
    const auto gradient = [&](int along, int across) {
      const std::uint8_t* centre = &in[y * extent.width + x];
      const auto step = [&](int aside) { return centre[aside + along] - centre[aside - along]; };
      return step(-across) + 2 * step(0) + step(across);
    };
    const int gx = gradient(1, extent.width), gy = gradient(extent.width, 1);
    return std::min(std::sqrt(gx * gx + gy * gy), 255.0);
  });
  return over_image(extent,
                    {output(expected, {1}), input(in), value(extent.width), value(extent.height)});
}

Workload laplacian(Size size) {
  const auto sides =
      by_size<std::array<int, 3>>(size, {30, 24, 20}, {120, 100, 90}, {400, 360, 300});
  const Extent slice{sides[0], sides[1]};
  const int depth = sides[2], n = slice.area() * depth;
  const auto in = Random{}.values(n, 0.0f, 1.0f);
  const auto expected = image_of<float>({slice.width, slice.height * depth}, [&](int x, int row) {
    const int z = row / slice.height, i = row * slice.width + x;
    if (slice.is_border(x, row % slice.height) || z == 0 || z == depth - 1) return 0.0;
    double sum = -6.0 * in[i];
    for (const int step : {1, slice.width, slice.area()})
      sum += double{in[i - step]} + in[i + step];
    return sum;
  });
  return over_array(n, {output(expected, {1e-5}), input(in), value(slice.width),
                        value(slice.height), value(depth)});
}

}  // namespace

std::vector<Benchmark> grid_benchmarks() {
  return {{"mandelbrot", mandelbrot}, {"convolution", convolution},
          {"stencil", stencil},       {"transpose", transpose, Trait::NeedsLocalSize},
          {"sobel", sobel},           {"laplacian", laplacian}};
}

}  // namespace gantry::bench
