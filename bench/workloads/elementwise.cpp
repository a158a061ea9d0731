// Workloads that pass once over their data and do little with it. Huge ones hold about 512 MiB.
#include <algorithm>

#include "workload.hpp"

namespace gantry::bench {
namespace {

Workload saxpy_of(int n) {
  const float a = 0.25f;
  Random random;
  const auto x = random.values(n, -1.0f, 1.0f);
  const auto y = random.values(n, -1.0f, 1.0f);
  const auto expected = tabulate<float>(n, [&](int i) { return double{a} * x[i] + y[i]; });
  return over_array(n, {in_out(y, expected, {1e-6}), input(x), value(a), value(n)});
}

Workload saxpy(Size size) { return saxpy_of(by_size(size, 50'000, 1 << 20, 1 << 26)); }

Workload invert(Size size) {
  const int n = by_size(size, 320 * 240, 2560 * 1440, 1 << 28);
  const auto in = Random{}.values<std::uint8_t>(n, 0, 255);
  const auto expected = tabulate<std::uint8_t>(n, [&](int i) { return 255 - in[i]; });
  return over_array(n, {output(expected), input(in), value(n)});
}

Workload gain(Size size) {
  const int n = by_size(size, 44'100, 2'000'003, 1 << 27);  // The large size is prime.
  const int factor = 333;
  const auto in = Random{}.values<std::int16_t>(n, -32768, 32767);
  const auto expected = tabulate<std::int16_t>(
      n, [&](int i) { return std::clamp((in[i] * factor) >> 8, -32768, 32767); });
  return over_array(n, {output(expected), input(in), value(factor), value(n)});
}

Workload blend(Size size) {
  const int n = by_size(size, 96 * 96, 512 * 384, 4096 * 2730);
  Random random;
  const auto front = random.values(4 * n, 0.0f, 1.0f);
  const auto back = random.values(4 * n, 0.0f, 1.0f);
  const auto expected = tabulate<float>(4 * n, [&](int i) {
    const double opacity = front[i | 3];
    return front[i] * opacity + back[i] * (1 - opacity);
  });
  return over_array(n, {output(expected, {1e-6}), input(front), input(back), value(n)});
}

Workload grayscale(Size size) {
  const auto extent = by_size<Extent>(size, {200, 150}, {1920, 1080}, {16384, 8192});
  const auto rgb = Random{}.values<std::uint8_t>(3 * extent.area(), 0, 255);
  const auto expected = tabulate<std::uint8_t>(extent.area(), [&](int i) {
    return (299 * rgb[3 * i] + 587 * rgb[3 * i + 1] + 114 * rgb[3 * i + 2]) / 1000;
  });
  return over_image(extent,
                    {output(expected, {1}), input(rgb), value(extent.width), value(extent.height)});
}

}  // namespace

std::vector<Benchmark> elementwise_benchmarks() {
  return {{"saxpy", saxpy, Trait::Elementwise},
          {"invert", invert, Trait::Elementwise},
          {"gain", gain, Trait::Elementwise},
          {"blend", blend, Trait::Elementwise},
          {"grayscale", grayscale, Trait::Elementwise}};
}

Benchmark latency_benchmark() {
  return {"saxpy", [](Size) { return saxpy_of(256); }};
}

}  // namespace gantry::bench
