// The array that an image file becomes.
#ifndef GANTRY_JOBS_FILES_IMAGE_LAYOUT_HPP
#define GANTRY_JOBS_FILES_IMAGE_LAYOUT_HPP

#include <fmt/core.h>

#include "files/formats.hpp"

namespace gantry::jobs {

// Fails for an image that is too large.
inline ArrayLayout image_layout(gantry_dtype dtype, std::uint64_t rows, std::uint64_t columns,
                                std::uint64_t channels) {
  constexpr std::uint64_t kMaxPixels = std::uint64_t{1} << 30;
  constexpr std::uint32_t kMaxSide = 1 << 24;
  if (rows > kMaxSide || columns > kMaxSide || rows * columns > kMaxPixels) {
    fail_io(fmt::format("{} by {} pixels passes the limit of 2^30 pixels, or 2^24 on a side",
                        columns, rows));
  }
  if (channels == 1) return {dtype, {rows, columns}};
  return {dtype, {rows, columns, channels}};
}

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_FILES_IMAGE_LAYOUT_HPP
