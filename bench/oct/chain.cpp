#include "chain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>
#include <stdexcept>

namespace gantry::bench::oct {
namespace {

using std::numbers::pi;

constexpr std::uint64_t kDistinctLines = 13;
constexpr std::int64_t kHalfWindow = 64;
constexpr int kBrightest = 4095;
constexpr std::array<double, 4> kDispersion{0, -60, 60, 5};

double cubic(const std::array<double, 4>& c, double t) {
  return c[0] + t * (c[1] + t * (c[2] + t * c[3]));
}

}  // namespace

Chain::Chain(std::uint64_t lines, std::uint64_t length, bool is_full)
    : lines_(lines),
      length_(length),
      is_full_(is_full),
      resampling_{0, 0.875 * static_cast<double>(length), 0.1875 * static_cast<double>(length),
                  -0.0625 * static_cast<double>(length)},
      distinct_(kDistinctLines * length),
      bounds_(kDistinctLines * depth()) {
  std::minstd_rand engine(length);
  for (std::uint16_t& count : distinct_) count = engine() % (kBrightest + 1);
  std::vector<std::complex<double>> roots(length);
  for (std::uint64_t j = 0; j < length; ++j) {
    roots[j] = std::polar(1.0, 2 * pi * static_cast<double>(j) / static_cast<double>(length));
  }
#pragma omp parallel for
  for (std::uint64_t line = 0; line < kDistinctLines; ++line) solve(line, roots);
}

std::map<std::string, std::string> Chain::params() const {
  std::map<std::string, std::string> params{{"remove_mean", is_full_ ? "1" : "0"},
                                            {"catmull_rom", is_full_ ? "1" : "0"},
                                            {"draw", "0"},
                                            {"min", fmt::to_string(kLowDecibels)},
                                            {"max", fmt::to_string(kHighDecibels)}};
  for (std::size_t i = 0; i < resampling_.size(); ++i) {
    params[fmt::format("c{}", i)] = fmt::to_string(resampling_[i]);
    params[fmt::format("d{}", i)] = fmt::to_string(kDispersion[i]);
  }
  return params;
}

std::vector<std::uint16_t> Chain::frame() const {
  std::vector<std::uint16_t> frame;
  frame.reserve(lines_ * length_ + distinct_.size());
  while (frame.size() < lines_ * length_)
    frame.insert(frame.end(), distinct_.begin(), distinct_.end());
  frame.resize(lines_ * length_);
  return frame;
}

double Chain::position(std::uint64_t j) const {
  const auto last = static_cast<double>(length_ - 1);
  return std::clamp(cubic(resampling_, static_cast<double>(j) / last), 7.0, last - 8);
}

std::complex<double> Chain::factor(std::uint64_t j) const {
  const double t = static_cast<double>(j) / static_cast<double>(length_ - 1);
  return std::polar(0.5 - 0.5 * std::cos(2 * pi * t), cubic(kDispersion, t));
}

std::vector<float> Chain::positions() const {
  std::vector<float> table(length_);
  for (std::uint64_t j = 0; j < length_; ++j) table[j] = static_cast<float>(position(j));
  return table;
}

std::vector<std::complex<float>> Chain::factors() const {
  std::vector<std::complex<float>> table(length_);
  for (std::uint64_t j = 0; j < length_; ++j) table[j] = factor(j);
  return table;
}

float Chain::gain() { return 10 * std::log10(2.0F) / (kHighDecibels - kLowDecibels); }

float Chain::bias() const {
  return -gain() * std::log2(static_cast<float>(depth())) -
         kLowDecibels / (kHighDecibels - kLowDecibels);
}

double Chain::sample(std::uint64_t line, std::int64_t j) const {
  const std::uint16_t* counts = &distinct_[line * length_];
  if (!is_full_) return counts[j];
  const std::uint16_t* first = counts + std::max<std::int64_t>(j - kHalfWindow + 1, 0);
  const std::uint16_t* end = counts + std::min<std::uint64_t>(j + kHalfWindow + 1, length_);
  return counts[j] - std::accumulate(first, end, 0.0) / static_cast<double>(end - first);
}

double Chain::resampled(std::uint64_t line, std::uint64_t j) const {
  const auto i = static_cast<std::int64_t>(position(j));
  const double f = position(j) - static_cast<double>(i);
  const auto [a, b, c, d] =
      std::array{sample(line, i - 1), sample(line, i), sample(line, i + 1), sample(line, i + 2)};
  if (!is_full_) return b + f * (c - b);
  return cubic({2 * b, c - a, 2 * a - 5 * b + 4 * c - d, 3 * (b - c) + d - a}, f) / 2;
}

// The largest error comes from rounding the positions, each by a few parts in 2^24 of the length.
void Chain::solve(std::uint64_t line, std::span<const std::complex<double>> roots) {
  const auto length = static_cast<double>(length_);
  const double error = 0x1p-23 * length * kBrightest * std::sqrt(length);
  const auto level = [&](double amplitude) {
    return static_cast<float>(gain() * 2 * std::log2(std::max(amplitude, 0.0)) + bias());
  };
  std::vector<std::complex<double>> points(length_);
  for (std::uint64_t j = 0; j < length_; ++j) points[j] = resampled(line, j) * factor(j);
  for (std::uint64_t k = 0; k < depth(); ++k) {
    std::complex<double> bin;
    for (std::uint64_t j = 0, step = 0; j < length_; ++j) {
      bin += points[j] * roots[step];
      step += step + k < length_ ? k : k - length_;
    }
    constexpr float kRounding = 2e-6F;
    bounds_[line * depth() + k] = {level(std::abs(bin) - error) - kRounding,
                                   level(std::abs(bin) + error) + kRounding};
  }
}

void Chain::check(std::span<const float> image) const {
  for (std::size_t i = 0, at = 0; i < image.size();
       ++i, at = at + 1 < bounds_.size() ? at + 1 : 0) {
    const auto [low, high] = bounds_[at];
    if (image[i] >= low && image[i] <= high) continue;
    throw std::runtime_error(fmt::format("bin {} of line {} is {}, not from {} to {}", i % depth(),
                                         i / depth(), image[i], low, high));
  }
}

}  // namespace gantry::bench::oct
