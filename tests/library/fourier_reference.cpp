#include "fourier_reference.hpp"

#include <bit>
#include <numbers>

namespace gantry::library_test {
namespace {

ExactPoint turned(std::size_t step, std::size_t steps) {
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * (step % steps) / steps);
}

// Stockham's radix-2 transform, for a power of two.
void transform_by_halves(std::vector<ExactPoint>& points) {
  const std::size_t half = points.size() / 2;
  std::vector<ExactPoint> next(points.size());
  for (std::size_t span = 1; span <= half; span *= 2) {
    for (std::size_t k = 0; k < span; ++k) {
      const ExactPoint root = turned(k, 2 * span);
      for (std::size_t run = 0; run < half; run += span) {
        const ExactPoint odd = points[run + k + half] * root;
        next[2 * run + k] = points[run + k] + odd;
        next[2 * run + k + span] = points[run + k] - odd;
      }
    }
    points.swap(next);
  }
}

void transform_by_convolution(std::vector<ExactPoint>& points) {
  const std::size_t length = points.size();
  const std::size_t padded = std::bit_ceil(2 * length);
  std::vector<ExactPoint> chirp(length);
  std::vector<ExactPoint> signal(padded);
  std::vector<ExactPoint> filter(padded);
  for (std::size_t n = 0; n < length; ++n) {
    chirp[n] = turned(n * n, 2 * length);
    signal[n] = points[n] * chirp[n];
    filter[n] = filter[(padded - n) % padded] = std::conj(chirp[n]);
  }
  transform_by_halves(signal);
  transform_by_halves(filter);
  for (std::size_t k = 0; k < padded; ++k) signal[k] = std::conj(signal[k] * filter[k]);
  transform_by_halves(signal);
  for (std::size_t k = 0; k < length; ++k) {
    points[k] = std::conj(signal[k]) * chirp[k] / static_cast<long double>(padded);
  }
}

}  // namespace

std::vector<ExactPoint> exact_transform(std::vector<ExactPoint> points, bool is_inverse) {
  const auto conjugate_if_inverse = [&] {
    for (ExactPoint& point : points) point = is_inverse ? std::conj(point) : point;
  };
  conjugate_if_inverse();
  (std::has_single_bit(points.size()) ? transform_by_halves : transform_by_convolution)(points);
  conjugate_if_inverse();
  return points;
}

}  // namespace gantry::library_test
