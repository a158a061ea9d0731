// The steps before and after FFTW in the hand-written chain for the processor, for one line.
// They are compiled for the machine that builds them, so nothing else may be in their file.
#pragma once

#include <cstdint>

namespace gantry::bench::oct {

// Complex numbers are pairs of floats.
void prepare_line(float* points, const std::uint16_t* raw, const float* positions,
                  const float* factors, int length);
void finish_line(float* image, const float* bins, int depth, float gain, float bias);

}  // namespace gantry::bench::oct
