// What the compiler must know of a device.
#pragma once

#include <string>
#include <string_view>

namespace gantry::vulkan {

struct Target {
  // Reads "vulkan1.2" and then flags, as in "vulkan1.2+fp64+specials32".
  static Target parse(std::string_view text);
  std::string text() const;

  bool has_doubles = false;
  // For each width: whether the device can be told to keep infinities, NaNs and the sign of zero,
  // and whether to keep subnormal numbers.
  bool keeps_specials_32 = false;
  bool keeps_specials_64 = false;
  bool keeps_subnormals_32 = false;
  bool keeps_subnormals_64 = false;
  bool divides_exactly = false;  // Quotients and square roots are correctly rounded.
  bool is_mesa = false;          // Some versions of its compilers have faults to avoid.
  bool is_nvidia = false;        // So has NVIDIA's.
  bool cuts_loops = false;       // The driver silently ends loops that have run for long.
};

}  // namespace gantry::vulkan
