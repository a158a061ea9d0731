// The Fourier transform in extended precision, by one method for every length.
#pragma once

#include <complex>
#include <vector>

namespace gantry::library_test {

using ExactPoint = std::complex<long double>;

// Not normalised.
std::vector<ExactPoint> exact_transform(std::vector<ExactPoint> points, bool is_inverse);

}  // namespace gantry::library_test
