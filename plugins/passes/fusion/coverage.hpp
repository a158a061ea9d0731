// Adds up what all work-items of a launch write.
#pragma once

#include <cstdint>
#include <vector>

#include "fusion/footprint.hpp"

namespace gantry::fusion {

class ByteSet {
 public:
  void add(Interval bytes);
  void add(const ByteSet& other);
  bool contains(Interval bytes) const;
  Wide count() const;
  const std::vector<Interval>& runs() const { return runs_; }

 private:
  std::vector<Interval> runs_;  // In order, and apart.
};

struct Coverage {
  ByteSet bytes;  // Certain to be written. Others may be too.
  // Every launch with this range writes the same bytes, whatever the data.
  bool is_fixed = false;
  // Nothing but `bytes` is written, and no byte twice.
  bool is_once = false;
  Basis basis = 0;
};

Coverage find_coverage(const Footprint& footprint, std::uint32_t parameter,
                       const gantry_range& range);

}  // namespace gantry::fusion
