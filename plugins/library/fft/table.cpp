#include "fft/table.hpp"

#include <fmt/format.h>

#include <iterator>
#include <numbers>

#include "gantry/sdk/rounding.hpp"

namespace gantry::library::fft {
namespace {

using Exact = std::complex<long double>;
using Sequence = std::vector<Exact>;

// A pass with more twiddle factors than this multiplies two from short tables.
constexpr std::uint64_t kMostTwiddles = 4096;
constexpr std::size_t kAlignment = 16;

// exp(-2 pi i step / steps). Passing through 2 makes the zeros exact.
Exact root_of_unity(std::uint64_t step, std::uint64_t steps) {
  const long double turns = static_cast<long double>(step % steps) / steps;
  const Exact offset(2, 2);
  return std::polar(1.0L, -2 * std::numbers::pi_v<long double> * turns) + offset - offset;
}

// The transform of every `stride`th point from `first`. `roots` are those of the whole length.
Sequence spectrum_of(const Sequence& points, const Sequence& roots, std::size_t first,
                     std::size_t stride) {
  const std::size_t length = points.size() / stride;
  if (length == 1) return {points[first]};
  std::size_t radix = 2;
  while (length % radix != 0) ++radix;
  Sequence bins(length);
  for (std::size_t n = 0; n < radix; ++n) {
    const Sequence part = spectrum_of(points, roots, first + n * stride, stride * radix);
    for (std::size_t k = 0; k < length; ++k) {
      bins[k] += part[k % part.size()] * roots[n * k % length * stride];
    }
  }
  return bins;
}

}  // namespace

Table::Table(const Factors& radices) {
  const std::uint64_t width = radices.front();
  std::uint64_t span = 1;
  for (const std::uint64_t radix : radices) {
    const bool is_factored = span * radix > kMostTwiddles;
    const std::size_t roots = size();
    add_roots(radix, 1, radix);
    align();
    passes_ += fmt::format("{{{}, {}, {}, {}, {:d}}},", radix, span, roots, size(), is_factored);
    for (std::uint64_t n = 1; n < radix && span > 1; ++n) {
      add_roots(is_factored ? width : span, n, span * radix);
      if (is_factored) add_roots(span / width, n * width, span * radix);
    }
    span *= radix;
  }
  align();
}

// To a whole row of lanes, which then lies in one cache line.
void Table::align() { entries_.resize(align_up(size(), kAlignment)); }

void Table::add_roots(std::uint64_t count, std::uint64_t step, std::uint64_t steps) {
  for (std::uint64_t i = 0; i < count; ++i) entries_.push_back(root_of_unity(i * step, steps));
}

void Table::add_pair_roots(std::uint64_t length) {
  add_roots(length / 2, 1, length);
  align();
}

void Table::add_chirp(std::uint64_t length, std::uint64_t padded) {
  Sequence filter(padded);
  for (std::uint64_t n = 0; n < length; ++n) {
    const Exact chirp = entries_.emplace_back(root_of_unity(n * n, 2 * length));
    filter[n] = filter[(padded - n) % padded] = std::conj(chirp) / static_cast<long double>(padded);
  }
  Sequence roots(padded);
  for (std::uint64_t n = 0; n < padded; ++n) roots[n] = root_of_unity(n, padded);
  const Sequence spectrum = spectrum_of(filter, roots, 0, 1);
  entries_.insert(entries_.end(), spectrum.begin(), spectrum.end());
  align();
}

std::string Table::entries_text(bool is_double, bool is_split) const {
  std::string text;
  const auto add = [&](long double part) {
    if (is_double) {
      fmt::format_to(std::back_inserter(text), "{:#},", static_cast<double>(part));
    } else {
      fmt::format_to(std::back_inserter(text), "{:#}f,", static_cast<float>(part));
    }
  };
  for (const Exact& entry : entries_) {
    add(entry.real());
    if (!is_split) add(entry.imag());
  }
  if (is_split) {
    for (const Exact& entry : entries_) add(entry.imag());
  }
  return text;
}

}  // namespace gantry::library::fft
