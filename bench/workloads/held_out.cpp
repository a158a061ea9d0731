// The workloads of kernels/held_out/. They show whether tuning carries over to kernels that it has
// not seen, so do not read on while you tune.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <string_view>

#include "workload.hpp"

namespace gantry::bench {
namespace {

using std::numbers::pi;

Workload tone_map(Size size) {
  const int n = by_size(size, 160 * 120, 1600 * 1200, 80'000'000), black = 64;
  const auto in = Random{}.values<std::uint16_t>(n, 0, 4095);
  const auto table =
      tabulate<std::uint8_t>(4096, [](int i) { return 255 * std::pow(i / 4095.0, 0.45); });
  const auto expected =
      tabulate<std::uint8_t>(n, [&](int i) { return table[std::max(in[i] - black, 0)]; });
  return over_array(n, {output(expected), input(in), input(table), value(black), value(n)});
}

Workload median(Size size) {
  const auto extent = by_size<Extent>(size, {96, 64}, {1024, 768}, {6000, 4000});
  const auto in = Random{}.values<std::uint16_t>(extent.area(), 0, 65535);
  const auto middle = [](int a, int b, int c) {
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
  };
  // It is the middle one of the rows' greatest least, middle middle and least greatest.
  const auto expected = image_of<std::uint16_t>(extent, [&](int x, int y) {
    if (extent.is_border(x, y)) return 0;
    int low = 0, high = 65535;
    std::array<int, 3> middles{};
    for (int row = 0; row < 3; ++row) {
      const std::uint16_t* p = &in[(y + row - 1) * extent.width + x];
      low = std::max<int>(low, std::min({p[-1], p[0], p[1]}));
      high = std::min<int>(high, std::max({p[-1], p[0], p[1]}));
      middles[row] = middle(p[-1], p[0], p[1]);
    }
    return middle(low, middle(middles[0], middles[1], middles[2]), high);
  });
  return over_image(extent,
                    {output(expected), input(in), value(extent.width), value(extent.height)});
}

Workload resize(Size size) {
  const auto to = by_size<Extent>(size, {80, 60}, {1280, 720}, {7680, 4320});
  const float scale = 0.75f;
  const Extent from{to.width * 3 / 4, to.height * 3 / 4};
  const auto in = Random{}.values<std::uint8_t>(4 * from.area(), 0, 255);
  const auto expected = image_of<std::uint8_t>({4 * to.width, to.height}, [&](int byte, int y) {
    const int left = byte / 4 * 3, top = y * 3;  // In quarters of a pixel.
    const auto at = [&](int dx, int dy) {
      const int column = std::min(left / 4 + dx, from.width - 1);
      return in[4 * (std::min(top / 4 + dy, from.height - 1) * from.width + column) + byte % 4];
    };
    const auto row = [&](int dy) { return at(0, dy) * (4 - left % 4) + at(1, dy) * (left % 4); };
    return (row(0) * (4 - top % 4) + row(1) * (top % 4) + 8) / 16;
  });
  return over_image(to, {output(expected, {1}), input(in), value(to.width), value(to.height),
                         value(from.width), value(from.height), value(scale)});
}

Workload premultiply(Size size) {
  const int n = by_size(size, 128 * 100, 1280 * 720, 1 << 26);
  const auto in = Random{}.values<std::uint8_t>(4 * n, 0, 255);
  const auto expected = tabulate<std::uint8_t>(
      4 * n, [&](int i) { return i % 4 == 3 ? in[i] : in[i] * in[i | 3] / 255; });
  return over_array(n, {output(expected), input(in), value(n)});
}

Workload find_text(Size size) {
  constexpr std::string_view kPattern = "deadbeef";
  constexpr int kLength = kPattern.size(), kSpacing = 997;
  const int n = by_size(size, 20'000, 1'000'003, 50'000'000);  // The large size is prime.
  const auto text = Random{}.values(n, 'a', 'p');
  for (int i = 0; i + kLength <= n; i += kSpacing) std::ranges::copy(kPattern, &text[i]);
  const auto pattern = tabulate<char>(kLength, [&](int i) { return kPattern[i]; });
  const auto found = tabulate<std::uint8_t>(
      n, [&](int i) { return std::string_view(&text[i], text.end()).starts_with(kPattern); });
  return over_array(n, {output(found), input(text), input(pattern), value(kLength), value(n)});
}

Workload bitonic(Size size) {
  const int n = by_size(size, 1 << 16, 1 << 21, 1 << 26), block = 4096, stride = 64;
  const auto keys = Random{}.values(n, 0u, ~0u);
  const auto expected = tabulate<unsigned>(n, [&](int i) {
    const bool takes_less = ((i & stride) == 0) == ((i & block) == 0);
    return takes_less ? std::min(keys[i], keys[i ^ stride]) : std::max(keys[i], keys[i ^ stride]);
  });
  return over_array(n / 2, {in_out(keys, expected), value(block), value(stride)});
}

// The problems are made from their answers.
Workload kepler(Size size) {
  const int n = by_size(size, 1000, 100'000, 1 << 22);
  Random random;
  const auto anomaly = random.values(n, 0.0, 2 * pi);
  const auto eccentricity = random.values(n, 0.0, 0.95);
  const auto mean = tabulate<double>(
      n, [&](int i) { return anomaly[i] - eccentricity[i] * std::sin(anomaly[i]); });
  return {{n}, {128}, {output(anomaly, {1e-11}), input(mean), input(eccentricity), value(n)}};
}

Workload plain_matmul(Size size) { return matrix_product(by_size(size, 60, 400, 1000)); }

Workload dct(Size size) {
  const auto extent = by_size<Extent>(size, {96, 64}, {1280, 720}, {5120, 2880});
  const auto in = Random{}.values<std::uint8_t>(extent.area(), 0, 255);
  const auto basis = tabulate<float>(64, [](int i) {
    const int frequency = i / 8, place = i % 8;
    return std::sqrt(frequency == 0 ? 0.125 : 0.25) *
           std::cos((2 * place + 1) * frequency * pi / 16);
  });
  const auto rows = tabulate<float>(extent.area(), [&](int i) {
    double sum = 0;
    for (int k = 0; k < 8; ++k) sum += basis[i % 8 * 8 + k] * (in[i / 8 * 8 + k] - 128.0);
    return sum;
  });
  const auto expected = image_of<float>(extent, [&](int x, int y) {
    double sum = 0;
    for (int k = 0; k < 8; ++k)
      sum += double{basis[y % 8 * 8 + k]} * rows[(y / 8 * 8 + k) * extent.width + x];
    return sum;
  });
  return {{extent.width, extent.height},
          {8, 8},
          {output(expected, {2e-4}), input(in), input(basis), value(extent.width)}};
}

Workload group_by(Size size) {
  const int n = by_size(size, 8000, 500'000, 30'000'000), key_count = 10'000, threshold = 750;
  Random random;
  const auto keys = random.values(n, 0, key_count - 1);
  const auto amounts = random.values(n, 0, 999);
  const auto totals = zeros<unsigned>(key_count);
  for (int i = 0; i < n; ++i)
    totals[keys[i]] += amounts[i] * static_cast<int>(amounts[i] >= threshold);
  return over_array(by_size(size, 1024, 16384, 1 << 18),
                    {output(totals), input(keys), input(amounts), value(threshold), value(n)});
}

Workload spheres(Size size) {
  constexpr int kCount = 24, kFields = 5;
  const auto extent = by_size<Extent>(size, {64, 48}, {640, 480}, {3840, 2160});
  const auto scene = Random{}.values(kCount * kFields, 0.0f, 1.0f);
  for (float* sphere = scene.begin(); sphere != scene.end(); sphere += kFields) {
    for (const int axis : {0, 1}) sphere[axis] = 4 * sphere[axis] - 2;
    sphere[2] = 3 + 2 * sphere[2];
    sphere[3] = 0.2f + 0.3f * sphere[3];
  }
  const auto expected = image_of<float>(extent, [&](int x, int y) {
    const double u = 1.0 * x / extent.width - 0.5, v = 1.0 * y / extent.height - 0.5;
    const double scale = 1 / std::sqrt(u * u + v * v + 1);
    double nearest = HUGE_VAL, shade = 0;
    for (const float* s = scene.begin(); s != scene.end(); s += kFields) {
      const double along = (u * s[0] + v * s[1] + s[2]) * scale;
      const double inside = s[3] * s[3] - (s[0] * s[0] + s[1] * s[1] + s[2] * s[2]) + along * along;
      if (inside <= 0 || along - std::sqrt(inside) >= nearest) continue;
      nearest = along - std::sqrt(inside);
      shade = s[4] * std::sqrt(inside) / s[3];
    }
    return shade;
  });
  // Rounding decides the rays that graze a sphere.
  return over_image(extent, {output(expected, {2e-3, 1e-3}), input(scene), value(kCount),
                             value(extent.width), value(extent.height)});
}

Workload monte_carlo(Size size) {
  const int n = by_size(size, 512, 30'000, 1'500'000), steps = 16;
  const float drift = 0.001f, spread = 0.05f, strike = 0.9f;
  const auto seeds = Random{}.values(n, 1u, ~0u);
  const auto payoffs = tabulate<float>(n, [&](int i) {
    auto uniform = [x = seeds[i]]() mutable {
      x ^= x << 13;
      x ^= x >> 17;
      x ^= x << 5;
      return ((x >> 8) + 1) * 0x1p-24;
    };
    double growth = 0, sum = 0;
    for (int step = 0; step < steps; ++step) {
      const double radius = std::sqrt(-2 * std::log(uniform()));
      growth += drift + spread * radius * std::cos(2 * pi * uniform());
      sum += std::exp(growth);
    }
    return std::max(sum / steps - strike, 0.0);
  });
  return {{n},
          {128},
          {output(payoffs, {2e-5}), input(seeds), value(drift), value(spread), value(strike),
           value(steps), value(n)}};
}

}  // namespace

std::vector<Benchmark> held_out_benchmarks() {
  std::vector<Benchmark> benchmarks{{"tone_map", tone_map},
                                    {"median", median},
                                    {"resize", resize},
                                    {"premultiply", premultiply, Trait::Elementwise},
                                    {"find_text", find_text},
                                    {"bitonic", bitonic},
                                    {"kepler", kepler},
                                    {"plain_matmul", plain_matmul},
                                    {"dct", dct, Trait::NeedsLocalSize},
                                    {"group_by", group_by},
                                    {"spheres", spheres},
                                    {"monte_carlo", monte_carlo}};
  for (Benchmark& benchmark : benchmarks) benchmark.folder = "held_out/";
  return benchmarks;
}

}  // namespace gantry::bench
