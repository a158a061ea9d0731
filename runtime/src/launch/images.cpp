#include "launch/images.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <span>

#include "gantry/image_names.hpp"
#include "launch/refusal.hpp"
#include "memory/buffer.hpp"

namespace gantry::core {
namespace {

constexpr std::uint64_t kMaxPixels = INT32_MAX;

// OpenCL C's codes, such as CLK_UNSIGNED_INT8 and CLK_UNORM_INT8. Zero where it has none.
struct ChannelType {
  gantry_dtype dtype;
  std::uint32_t plain;
  std::uint32_t normalized;
};

constexpr auto kChannelTypes = std::to_array<ChannelType>({
    {GANTRY_DTYPE_INT8, 0x10D7, 0x10D0},
    {GANTRY_DTYPE_INT16, 0x10D8, 0x10D1},
    {GANTRY_DTYPE_INT32, 0x10D9, 0},
    {GANTRY_DTYPE_UINT8, 0x10DA, 0x10D2},
    {GANTRY_DTYPE_UINT16, 0x10DB, 0x10D3},
    {GANTRY_DTYPE_UINT32, 0x10DC, 0},
    {GANTRY_DTYPE_FLOAT16, 0x10DD, 0x10DD},
    {GANTRY_DTYPE_FLOAT32, 0x10DE, 0x10DE},
});

template <typename... Values>
[[noreturn]] void refuse_argument(const gantry_kernel_info& kernel, std::uint32_t index,
                                  fmt::format_string<Values...> format, Values&&... values) {
  refuse_launch(kernel, "{}: {}", name_argument(kernel, index),
                fmt::format(format, std::forward<Values>(values)...));
}

std::uint32_t channel_type_of(const gantry_kernel_info& kernel, std::uint32_t index,
                              gantry_dtype dtype, bool is_normalized) {
  const auto* type = std::ranges::find(kChannelTypes, dtype, &ChannelType::dtype);
  if (type == kChannelTypes.end()) {
    refuse_argument(kernel, index,
                    "an image holds integers of 8, 16 or 32 bits, float16 or float32, but the "
                    "buffer is {}",
                    name_of(dtype));
  }
  if (is_normalized && type->normalized == 0) {
    refuse_argument(kernel, index, "an image of {} cannot be normalized", name_of(dtype));
  }
  return is_normalized ? type->normalized : type->plain;
}

// Returns the number of pixels.
std::uint64_t read_size(const gantry_kernel_info& kernel, std::uint32_t index,
                        const gantry_image& image, gantry_image_layout& layout) {
  const unsigned axes = image_axes(kernel.parameters[index]->opaque);
  std::uint64_t pixels = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint64_t size = image.size[axis];
    if (axis < axes ? size == 0 : size > 1) {
      refuse_argument(kernel, index, "the image must have {} size{} above zero, but has [{}]", axes,
                      axes == 1 ? "" : "s", fmt::join(image.size, ", "));
    }
    layout.size[axis] = std::clamp<std::uint64_t>(size, 1, kMaxPixels + 1);
    pixels *= layout.size[axis];
    if (pixels > kMaxPixels) {
      refuse_argument(kernel, index, "an image may have at most {} pixels", kMaxPixels);
    }
  }
  return pixels;
}

}  // namespace

gantry_image_layout checked_layout(const gantry_kernel_info& kernel, std::uint32_t index,
                                   const gantry_image& image) {
  const Buffer& buffer = static_cast<const Buffer&>(*image.buffer);
  if (std::ranges::count(kChannelOrderNames, image.order, &Named<gantry_channel_order>::value) ==
      0) {
    refuse_argument(kernel, index, "the image's channel order is unknown");
  }
  gantry_image_layout layout{
      .order = image.order,
      .channel_type = channel_type_of(kernel, index, buffer.dtype(), image.normalized),
      .channel_size = static_cast<std::uint32_t>(size_of(buffer.dtype()))};
  layout.pixel_size = layout.channel_size * channel_count(image.order);

  const std::uint64_t needed = read_size(kernel, index, image, layout) * layout.pixel_size;
  const std::uint64_t held = buffer.block() != nullptr ? buffer.region().size : 0;
  if (needed > held) {
    const std::span sizes(layout.size, image_axes(kernel.parameters[index]->opaque));
    refuse_argument(kernel, index, "{} {} pixels of {} take {} bytes, but the buffer has {}",
                    fmt::join(sizes, " x "), name_of(image.order), name_of(buffer.dtype()), needed,
                    held);
  }
  // Kernels move such a pixel in one piece.
  if (std::has_single_bit(layout.pixel_size) && buffer.address() % layout.pixel_size != 0) {
    refuse_argument(kernel, index, "the buffer must be aligned to the {} bytes of a pixel",
                    layout.pixel_size);
  }
  return layout;
}

std::uint32_t checked_flags(const gantry_kernel_info& kernel, std::uint32_t index,
                            const gantry_sampler& sampler) {
  const std::uint32_t address = sampler.address;
  const std::uint32_t filter = sampler.filter;
  if (address > GANTRY_ADDRESS_MIRRORED_REPEAT || filter > GANTRY_FILTER_LINEAR) {
    refuse_argument(kernel, index, "the sampler's address or filter mode is unknown");
  }
  if (address >= GANTRY_ADDRESS_REPEAT && !sampler.normalized_coords) {
    refuse_argument(kernel, index, "the address mode '{}' needs normalized coordinates",
                    name_in(kAddressModeNames, sampler.address));
  }
  // As CLK_NORMALIZED_COORDS_, CLK_ADDRESS_ and CLK_FILTER_ combine.
  return (sampler.normalized_coords ? 1U : 0U) | address << 1 | 0x10U << filter;
}

}  // namespace gantry::core
