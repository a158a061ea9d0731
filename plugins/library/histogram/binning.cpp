#include "histogram/binning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <ranges>

namespace gantry::library {
namespace {

// It holds every integer and every double.
using Exact = long double;
static_assert(LDBL_MANT_DIG >= 64);

struct FloatFormat {
  int digits = 0;
  int least_exponent = 0;
  double largest = 0;
};

FloatFormat format_of(gantry_dtype dtype) {
  switch (dtype) {
    case GANTRY_DTYPE_FLOAT16: return {11, -24, 65504};
    case GANTRY_DTYPE_FLOAT32: return {24, -149, FLT_MAX};
    case GANTRY_DTYPE_FLOAT64: return {53, -1074, DBL_MAX};
    default: return {};
  }
}

double rounded_to(const FloatFormat& format, double x) {
  if (x == 0) return 0;
  const int exponent = std::max(std::ilogb(x) + 1 - format.digits, format.least_exponent);
  return std::ldexp(std::nearbyint(std::ldexp(x, -exponent)), exponent);
}

Bins::Number number_of(double x) {
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return {static_cast<std::int64_t>(std::ldexp(fraction, DBL_MANT_DIG)), exponent - DBL_MANT_DIG};
}

std::uint64_t real_bits(double x, gantry_dtype dtype) {
  if (dtype == GANTRY_DTYPE_FLOAT64) return std::bit_cast<std::uint64_t>(x);
  return std::bit_cast<std::uint32_t>(static_cast<float>(x));
}

struct EvenEdges {
  double step() const { return (high - low) / count; }
  double magnitude() const { return std::max(std::fabs(low), std::fabs(high)); }

  std::int32_t bin_of(Exact value) const {
    const auto inner_edges = std::views::iota(1, count);
    const auto is_reached = [&](std::int32_t i) { return i * step() + low <= value; };
    return static_cast<std::int32_t>(std::ranges::partition_point(inner_edges, is_reached) -
                                     inner_edges.begin());
  }

  double low;
  double high;
  std::int32_t count;
};

// `start` is the lowest value, and `edge_error` the most by which an edge is rounded.
void try_estimate(Binning& binning, const EvenEdges& edges, Exact start, double edge_error) {
  const double scale = 1 / edges.step();
  // The estimate is rounded up to five times, each by at most 2^-24 of the count.
  const double tolerance =
      edges.count * 0x1p-21 + (edge_error + edges.magnitude() * 0x1p-50) * scale;
  const double limit = binning.dtype == GANTRY_DTYPE_FLOAT64 ? 0x1p1000 : 0x1p100;
  const bool can_estimate = tolerance < 0.4 && scale < limit && edges.high - edges.low < limit;
  if (!can_estimate) return;
  binning.method = Binning::Estimate;
  binning.bins.scale = real_bits(scale, binning.dtype);
  binning.bins.offset = static_cast<float>((start - edges.low) * scale);
  binning.bins.tolerance = static_cast<float>(tolerance);
}

void bin_floats(Binning& binning, const EvenEdges& edges) {
  const FloatFormat format = format_of(binning.dtype);
  const double lowest = rounded_to(format, edges.low);
  binning.bins.lowest = real_bits(lowest, binning.dtype);
  binning.bins.highest = real_bits(rounded_to(format, edges.high), binning.dtype);
  binning.bins.last = edges.count - 1;
  // A device may take any subnormal float for zero.
  const int least = binning.dtype == GANTRY_DTYPE_FLOAT32 ? -126 : format.least_exponent;
  try_estimate(binning, edges, lowest,
               std::ldexp(edges.magnitude(), -format.digits) + std::ldexp(1.0, least));
}

void bin_integers(Binning& binning, const EvenEdges& edges, bool includes_high) {
  const int bits = static_cast<int>(8 * size_of(binning.dtype));
  const Exact least = support::is_signed_integer(binning.dtype) ? -std::ldexp(1.0L, bits - 1) : 0;
  const Exact top = includes_high ? std::floor(edges.high) : std::ceil(Exact{edges.high}) - 1;
  const Exact lowest = std::max<Exact>(std::ceil(edges.low), least);
  const Exact highest = std::min(top, least + (std::ldexp(1.0L, bits) - 1));
  binning.counts_nothing = lowest > highest;
  if (binning.counts_nothing) return;

  Bins& bins = binning.bins;
  bins.origin =
      lowest < 0 ? -static_cast<std::uint64_t>(-lowest) : static_cast<std::uint64_t>(lowest);
  bins.highest = static_cast<std::uint64_t>(highest - lowest);
  bins.first = edges.bin_of(lowest);
  bins.last = edges.bin_of(highest);
  bins.shift = std::ilogb(edges.step());
  if (bins.shift >= 0 && bins.shift < bits && edges.step() == std::ldexp(1.0, bins.shift) &&
      lowest == edges.low && edges.magnitude() <= 0x1p53) {
    binning.method = Binning::Shift;
  } else {
    try_estimate(binning, edges, lowest, 0);
  }
}

}  // namespace

Binning Binning::of(const Operand& in, std::int32_t count, double low, double high) {
  const FloatFormat format = format_of(in.dtype);
  const bool is_unbounded = high == HUGE_VAL;
  if (is_unbounded && format.digits != 0) in.refuse("holds floats, so 'high' must be set");
  EvenEdges edges{low, is_unbounded ? low + count : high, count};
  if (low == high) edges = {low - 0.5, high + 0.5, count};
  if (!(edges.low < edges.high) || !std::isfinite(edges.high - edges.low)) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("'low' ({}) and 'high' ({}) must make a finite range", low, high));
  }
  if (format.digits != 0 && rounded_to(format, edges.magnitude()) > format.largest) {
    in.refuse(fmt::format("is {}, which cannot hold the range from {} to {}", name_of(in.dtype),
                          low, high));
  }

  Binning binning{.dtype = in.dtype};
  binning.bins.low = number_of(edges.low);
  binning.bins.step = number_of(edges.step());
  binning.bins.count = count;
  if (format.digits != 0) {
    bin_floats(binning, edges);
  } else {
    bin_integers(binning, edges, !is_unbounded);
  }
  return binning;
}

gantry_dtype Binning::value_type() const {
  const bool is_wide = size_of(dtype) == 8;
  if (support::is_float(dtype)) return is_wide ? GANTRY_DTYPE_FLOAT64 : GANTRY_DTYPE_FLOAT32;
  return is_wide ? GANTRY_DTYPE_UINT64 : GANTRY_DTYPE_UINT32;
}

void Binning::define_in(Program& program) const {
  const FloatFormat format = format_of(dtype);
  program.define_type("In", dtype)
      .define_type("Value", value_type())
      .define("Real", dtype == GANTRY_DTYPE_FLOAT64 ? "double" : "float")
      .define("EDGE_DIGITS", format.digits)
      .define("LEAST_EXPONENT", format.least_exponent)
      .define("METHOD", std::array{"BY_SHIFT", "BY_ESTIMATE", "BY_SEARCH"}.at(method));
}

}  // namespace gantry::library
