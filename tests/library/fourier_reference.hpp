// The Fourier transform in extended precision, by one method for every length.
#pragma once

#include <complex>
#include <vector>

namespace gantry::library_test {

using Exact = std::complex<long double>;

// Not normalised.
std::vector<Exact> exact_transform(std::vector<Exact> points, bool is_inverse);

}  // namespace gantry::library_test
