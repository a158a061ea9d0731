// How a kernel finds a value's bin, so that it agrees with NumPy's edges on every device.
#pragma once

#include <cstdint>

#include "program.hpp"

namespace gantry::library {

// Bins in histogram.cl.
struct Bins {
  // mantissa * 2^exponent.
  struct Number {
    std::int64_t mantissa;
    std::int64_t exponent;
  };

  Number low;
  Number step;
  std::uint64_t origin;   // The lowest integer that is counted.
  std::uint64_t lowest;   // The bits of the lowest float that is.
  std::uint64_t highest;  // Those of the highest float, or the highest integer's distance.
  std::uint64_t scale;    // (value - lowest) * scale + offset is the bin, within `tolerance`.
  float offset;
  float tolerance;
  std::int32_t count;
  std::int32_t first;  // The bins of the lowest and highest values. Only edges between them matter.
  std::int32_t last;
  std::int32_t shift;
};

struct Binning {
  enum Method : std::uint8_t { Shift, Estimate, Search };

  // Throws if the range does not suit `in`. An infinite `high` asks for a bin for each integer.
  static Binning of(const Operand& in, std::int32_t count, double low, double high);

  // The type in which values are compared with edges.
  gantry_dtype value_type() const;
  // Supplies what edges.cl and histogram.cl need to know of it.
  void define_in(Program& program) const;

  gantry_dtype dtype;
  Method method = Search;
  bool counts_nothing = false;  // No value of the dtype is in the range.
  Bins bins{};
};

}  // namespace gantry::library
