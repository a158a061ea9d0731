// One frame for the OCT chain, with its tables and its right answer.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace gantry::bench::oct {

class Chain {
 public:
  static constexpr float kLowDecibels = 0;
  static constexpr float kHighDecibels = 80;

  // The short chain resamples linearly and removes no mean. The full one does the rest too.
  Chain(std::uint64_t lines, std::uint64_t length, bool is_full);

  std::uint64_t lines() const { return lines_; }
  std::uint64_t length() const { return length_; }
  std::uint64_t depth() const { return length_ / 2; }
  // For examples/oct/oct.yaml.
  std::map<std::string, std::string> params() const;
  std::vector<std::uint16_t> frame() const;

  // What a peer may work out once and keep.
  std::vector<float> positions() const;
  std::vector<std::complex<float>> factors() const;
  // A value of the image is `gain() * log2(power) + bias()`.
  static float gain();
  float bias() const;

  // Throws unless every value is as close to the float64 result as float32 allows.
  void check(std::span<const float> image) const;

 private:
  struct Bounds {
    float low;
    float high;
  };

  double position(std::uint64_t j) const;
  std::complex<double> factor(std::uint64_t j) const;
  double sample(std::uint64_t line, std::int64_t j) const;
  double resampled(std::uint64_t line, std::uint64_t j) const;
  void solve(std::uint64_t line, std::span<const std::complex<double>> roots);

  std::uint64_t lines_;
  std::uint64_t length_;
  bool is_full_;
  std::array<double, 4> resampling_;
  std::vector<std::uint16_t> distinct_;  // The frame repeats these lines.
  std::vector<Bounds> bounds_;
};

}  // namespace gantry::bench::oct
