// How the enumerations of gantry/c/image.h are spelled, and the axes of each type of image.
#pragma once

#include "gantry/c/image.h"
#include "gantry/c/manifest.h"
#include "gantry/names.hpp"

namespace gantry {

inline constexpr auto kChannelOrderNames = std::to_array<Named<gantry_channel_order>>({
    {GANTRY_ORDER_R, "r"},
    {GANTRY_ORDER_A, "a"},
    {GANTRY_ORDER_RG, "rg"},
    {GANTRY_ORDER_RA, "ra"},
    {GANTRY_ORDER_RGB, "rgb"},
    {GANTRY_ORDER_RGBA, "rgba"},
    {GANTRY_ORDER_BGRA, "bgra"},
    {GANTRY_ORDER_ARGB, "argb"},
    {GANTRY_ORDER_INTENSITY, "intensity"},
    {GANTRY_ORDER_LUMINANCE, "luminance"},
});

inline constexpr auto kAddressModeNames = std::to_array<Named<gantry_address_mode>>({
    {GANTRY_ADDRESS_NONE, "none"},
    {GANTRY_ADDRESS_CLAMP_TO_EDGE, "clamp_to_edge"},
    {GANTRY_ADDRESS_CLAMP, "clamp"},
    {GANTRY_ADDRESS_REPEAT, "repeat"},
    {GANTRY_ADDRESS_MIRRORED_REPEAT, "mirrored_repeat"},
});

inline constexpr auto kFilterModeNames = std::to_array<Named<gantry_filter_mode>>({
    {GANTRY_FILTER_NEAREST, "nearest"},
    {GANTRY_FILTER_LINEAR, "linear"},
});

constexpr std::string_view name_of(gantry_channel_order order) {
  return name_in(kChannelOrderNames, order);
}

// An order that has several channels is named by a letter for each.
constexpr std::size_t channel_count(gantry_channel_order order) {
  return order >= GANTRY_ORDER_INTENSITY ? 1 : name_of(order).size();
}

// With an array's layers. Zero for what is no image.
constexpr unsigned image_axes(gantry_opaque type) {
  switch (type) {
    case GANTRY_OPAQUE_IMAGE_1D: return 1;
    case GANTRY_OPAQUE_IMAGE_2D:
    case GANTRY_OPAQUE_IMAGE_1D_ARRAY: return 2;
    case GANTRY_OPAQUE_IMAGE_3D:
    case GANTRY_OPAQUE_IMAGE_2D_ARRAY: return 3;
    default: return 0;
  }
}

}  // namespace gantry
