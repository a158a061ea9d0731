// Shares out the lines of an [outer, length, inner] array among work-groups; tiles.cl is its other
// half. A line is the `length` elements that have one outer and one inner index.
//
// A line is cut into chunks. A team of work-items walks each chunk a tile at a time, and each
// member holds `vectors` runs of `width` neighbours. A group has teams for `lanes` neighbouring
// inner indices, and for `teams` outer ones. No group ever waits for another.
#pragma once

#include <cstdint>

#include "program.hpp"

namespace gantry::embedded {
std::string_view tiles_cl();
std::string_view teams_cl();
}  // namespace gantry::embedded

namespace gantry::library {

using support::AxisSplit;

// Whether kernels are shaped for a few cores with caches. A processor that emulates a GPU gets a
// GPU's kernels, whose loops are short enough for any driver.
inline bool has_few_cores(const gantry_device_info& device) {
  return is_processor(device) && !device.is_software;
}

// A power of four.
std::uint32_t usual_group_size(const gantry_device_info& device);

// How long chunks may be, in tiles.
struct Cutting {
  std::uint64_t uncut;  // A line of no more than this stays whole, which saves a launch.
  std::uint64_t least;
  std::uint64_t most;
  std::uint64_t groups_per_unit;  // Chunks shrink until each compute unit has this many groups.
};

struct Walk {
  // For a kernel that only reads, and whose teams may have any size. `size` is an element's.
  static Walk for_reading(const gantry_device_info& device, const AxisSplit& shape,
                          std::size_t size);
  // The same, with one team in each group; `shape.inner` must be 1. Lanes update counters one at a
  // time, so a processor uses them only for a kernel that `computes` much for each element.
  static Walk for_counting(const gantry_device_info& device, const AxisSplit& shape,
                           std::size_t size, bool computes);
  // For a kernel that goes through each line in order, with elements of up to `size` bytes.
  static Walk for_scanning(const gantry_device_info& device, const AxisSplit& shape,
                           std::size_t size);

  std::uint32_t group_size() const { return lanes * team * teams; }
  std::uint32_t tile_size() const { return team * width * vectors; }
  std::uint64_t chunks() const;
  // The shape of an array with one element for each chunk.
  AxisSplit shape_of_chunks() const { return {shape.axis, shape.outer, chunks(), shape.inner}; }

  // Sets `span`.
  void cut(const gantry_device_info& device, const Cutting& cutting);

  void define_in(Program& program) const;
  Range range() const;
  Argument layout() const;  // For a parameter of the type Layout.

  AxisSplit shape;
  std::uint32_t lanes = 1;
  std::uint32_t team = 1;  // A power of four.
  std::uint32_t teams = 1;
  std::uint32_t width = 1;
  std::uint32_t vectors = 1;
  bool is_aligned = false;  // Every chunk starts on a multiple of `width` elements.
  std::uint64_t span = 1;   // The elements of a chunk. The last of a line may have fewer.
};

}  // namespace gantry::library
