// What the compiler must know of a device.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace gantry::vulkan {

// A set of widths of floating-point numbers. Each is its own bit.
using Widths = std::uint32_t;
inline constexpr std::array<Widths, 3> kFloatWidths{16, 32, 64};

struct Target {
  // Reads "vulkan1.2" and then flags, as in "vulkan1.2+fp64+specials32".
  static Target parse(std::string_view text);
  std::string text() const;
  // Those that generated code may use. It holds a half as its bits.
  Widths widths() const { return has_doubles ? 32 | 64 : 32; }

  bool has_doubles = false;
  // The widths for which the device can be told to keep infinities, NaNs and the sign of zero, to
  // keep subnormal numbers, and to round to the nearest. Code that asks for one asks for all, since
  // a device may have one setting for several.
  Widths keeps_specials = 0;
  Widths keeps_subnormals = 0;
  Widths rounds_to_nearest = 0;
  bool divides_exactly = false;  // Quotients and square roots are correctly rounded.
  bool is_mesa = false;          // Some versions of its compilers have faults to avoid.
  bool is_nvidia = false;        // So has NVIDIA's.
  bool cuts_loops = false;       // The driver silently ends loops that have run for long.
};

}  // namespace gantry::vulkan
