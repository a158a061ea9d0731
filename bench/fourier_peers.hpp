// FFTW and cuFFT, opened at run time. FFTW is under the GPL, and only benchmarks use it.
#pragma once

#include <cstdint>
#include <functional>

namespace gantry::bench {

// Dense arrays of the shape [outer, length, inner], one of which is 1. Never normalised.
struct Fourier {
  enum class Kind { Forward, Inverse, FromReal, ToReal };

  std::uint64_t outer;
  std::uint64_t length;
  Kind kind = Kind::Forward;
  bool is_double = false;
  std::uint64_t inner = 1;
};

// May be called from several threads, with any arrays that are aligned as the plan's were.
using PlannedFourier = std::function<void(void* out, void* in)>;

// With FFTW_MEASURE, which overwrites both arrays.
PlannedFourier plan_fftw(const Fourier& what, void* out, void* in, int threads);
// In the current context.
PlannedFourier plan_cufft(const Fourier& what, void* stream);

}  // namespace gantry::bench
