// The constants of one launch: roots of unity, computed in extended precision.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

#include "fft/factors.hpp"

namespace gantry::library::fft {

class Table {
 public:
  // Starts with what the passes need.
  explicit Table(const Factors& radices);

  std::size_t size() const { return entries_.size(); }
  // For a real signal of this length that is transformed in pairs.
  void add_pair_roots(std::uint64_t length);
  // Bluestein's chirp, and then the spectrum of its filter over `padded`.
  void add_chirp(std::uint64_t length, std::uint64_t padded);

  // Initialisers for fft.cl's kPasses and kTable. A split table has all real parts first.
  const std::string& passes_text() const { return passes_; }
  std::string entries_text(bool is_double, bool is_split) const;

 private:
  void add_roots(std::uint64_t count, std::uint64_t step, std::uint64_t steps);
  void align();

  std::vector<std::complex<long double>> entries_;
  std::string passes_;
};

}  // namespace gantry::library::fft
