// How jobs and Python take an array as an image.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "gantry/c/image.h"

namespace gantry::support {

struct ImageShape {
  std::array<std::uint64_t, 3> size{};  // x first, and zero past the image's axes.
  std::uint64_t channels = 1;
  gantry_channel_order usual_order = GANTRY_ORDER_R;
};

// `shape` has the image's 1 to 3 axes, rows first, and then perhaps 1 to 4 channels. Empty if not.
inline std::optional<ImageShape> image_shape(std::span<const std::uint64_t> shape,
                                             std::size_t axes) {
  constexpr std::array kUsualOrders{GANTRY_ORDER_R, GANTRY_ORDER_RG, GANTRY_ORDER_RGB,
                                    GANTRY_ORDER_RGBA};
  if (shape.size() != axes && shape.size() != axes + 1) return std::nullopt;
  const std::uint64_t channels = shape.size() == axes ? 1 : shape.back();
  if (channels == 0 || channels > kUsualOrders.size()) return std::nullopt;
  ImageShape image{.channels = channels, .usual_order = kUsualOrders[channels - 1]};
  for (std::size_t axis = 0; axis < axes; ++axis) image.size[axis] = shape[axes - 1 - axis];
  return image;
}

}  // namespace gantry::support
