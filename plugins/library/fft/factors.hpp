// Cuts a transform's length into factors.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace gantry::library::fft {

using Factors = std::vector<std::uint64_t>;

// The largest prime that has a butterfly.
constexpr std::uint64_t kLargestPrimeRadix = 31;

// Whether butterflies alone can transform this length.
bool is_smooth(std::uint64_t length, std::uint64_t largest_prime = kLargestPrimeRadix);
// In ascending order, without 1.
Factors divisors_of(std::uint64_t length);

// The fewest factors that are all allowed, and as equal as can be, largest first.
std::optional<Factors> split_evenly(std::uint64_t length, std::size_t most_factors,
                                    const std::function<bool(std::uint64_t)>& is_allowed);

// A length that is quick to transform, and long enough for Bluestein's convolution. Only its
// `leading_bits` may be set: with more it is shorter, but has more odd factors.
std::uint64_t convolution_length(std::uint64_t length, unsigned leading_bits);

}  // namespace gantry::library::fft
