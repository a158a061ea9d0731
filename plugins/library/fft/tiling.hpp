// How a work-group computes transforms of one length on one device. fft.cl explains the tile.
#pragma once

#include <cstdint>
#include <optional>

#include "fft/factors.hpp"
#include "gantry/c/device_info.h"

namespace gantry::library::fft {

struct Transforms {
  std::uint64_t length;
  std::uint64_t count;
  std::uint64_t point_size;  // In bytes.
  bool is_strided;           // Neighbours in memory belong to different transforms.
  bool is_turned;  // That is so in the input, but in the output each transform's bins are together.
};

struct Tiling {
  std::uint64_t width() const { return radices.front(); }

  Factors radices;
  bool is_side_by_side;
  std::uint64_t pitch;  // Points from one row of the tile to the next.
  // The group's work-items.
  std::uint64_t lanes;
  std::uint64_t rows;
  std::uint64_t transforms;
};

// Nothing if they do not fit a group.
std::optional<Tiling> choose_tiling(const Transforms& work, const gantry_device_info& device);

}  // namespace gantry::library::fft
