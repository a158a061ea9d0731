// Reads structs that another version of the ABI may have written.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

namespace gantry::core {

// A copy in which the fields beyond the writer's `struct_size` are zero.
template <typename Sized>
Sized read_sized(const Sized* written) {
  Sized copy{};
  std::memcpy(&copy, written, std::min<std::size_t>(written->struct_size, sizeof copy));
  copy.struct_size = sizeof copy;
  return copy;
}

}  // namespace gantry::core
