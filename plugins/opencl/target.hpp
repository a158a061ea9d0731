// What the compiler needs to know about a device.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gantry::opencl {

// As text: "opencl", then a word for each member that is set, as in "opencl,fma,stack=4194304".
struct Target {
  static Target parse(std::string_view text);
  std::string text() const;

  bool is_debug = false;
  bool fuses_floats = false;
  bool rounds_division = false;
  bool is_embedded = false;  // That profile promises less room for arguments and constants.
  // On the processor, a whole group's private memory is on one thread's stack, and may take this
  // many bytes of it. Zero on other devices.
  std::uint64_t group_stack = 0;
};

}  // namespace gantry::opencl
