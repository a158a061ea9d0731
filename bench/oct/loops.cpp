#include "loops.hpp"

#include <cmath>
#include <cstring>

namespace gantry::bench::oct {

// One load for both samples is faster than two, and as fast as converting the line first.
void prepare_line(float* __restrict points, const std::uint16_t* __restrict raw,
                  const float* __restrict positions, const float* __restrict factors, int length) {
  for (std::int64_t j = 0; j < length; ++j) {
    const int i = static_cast<int>(positions[j]);
    std::int32_t pair = 0;
    std::memcpy(&pair, raw + i, sizeof pair);
    const auto left = static_cast<float>(pair & 0xffff);
    const auto right = static_cast<float>((pair >> 16) & 0xffff);
    const float value = left + (positions[j] - static_cast<float>(i)) * (right - left);
    points[2 * j] = value * factors[2 * j];
    points[2 * j + 1] = value * factors[2 * j + 1];
  }
}

// The compiler calls the C library's vector logarithm.
void finish_line(float* __restrict image, const float* __restrict bins, int depth, float gain,
                 float bias) {
  for (std::int64_t k = 0; k < depth; ++k) {
    image[k] = gain * log2f(bins[2 * k] * bins[2 * k] + bins[2 * k + 1] * bins[2 * k + 1]) + bias;
  }
}

}  // namespace gantry::bench::oct
