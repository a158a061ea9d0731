#include "fft/factors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "program.hpp"

namespace gantry::library::fft {
namespace {

// Exactly `count` of the `candidates`, none of them above `largest`.
std::optional<Factors> split_into(std::uint64_t length, std::size_t count, std::uint64_t largest,
                                  const Factors& candidates) {
  if (count == 0) return length == 1 ? std::optional(Factors{}) : std::nullopt;
  const double mean = std::pow(static_cast<double>(length), 1 / static_cast<double>(count));
  for (const std::uint64_t factor : candidates) {
    if (factor > largest) break;
    if (length % factor != 0 || static_cast<double>(factor + 1) < mean) continue;
    if (auto factors = split_into(length / factor, count - 1, factor, candidates)) {
      factors->insert(factors->begin(), factor);
      return factors;
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_smooth(std::uint64_t length, std::uint64_t largest_prime) {
  for (std::uint64_t factor = 2; factor <= largest_prime; ++factor) {
    while (length % factor == 0) length /= factor;
  }
  return length == 1;
}

Factors divisors_of(std::uint64_t length) {
  Factors divisors;
  for (std::uint64_t small = 1; small * small <= length; ++small) {
    if (length % small != 0) continue;
    if (small > 1) divisors.push_back(small);
    if (small * small < length) divisors.push_back(length / small);
  }
  std::ranges::sort(divisors);
  return divisors;
}

std::optional<Factors> split_evenly(std::uint64_t length, std::size_t most_factors,
                                    const std::function<bool(std::uint64_t)>& is_allowed) {
  Factors candidates = divisors_of(length);
  std::erase_if(candidates, std::not_fn(is_allowed));
  for (std::size_t count = 0; count <= most_factors; ++count) {
    if (auto factors = split_into(length, count, length, candidates)) return factors;
  }
  return std::nullopt;
}

std::uint64_t convolution_length(std::uint64_t length, unsigned leading_bits) {
  const std::uint64_t least = 2 * length - 1;
  const std::uint64_t unit = std::bit_floor(least) >> (leading_bits - 1);
  std::uint64_t units = divide_up(least, unit);
  while (!is_smooth(units, 7)) ++units;
  return units * unit;
}

}  // namespace gantry::library::fft
