// What crosses from the compiler to `load`, and what `save` gives for the cache.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "gantry/ir/gpu/interface.hpp"

namespace gantry::opencl {

// How a portable kernel is launched. It takes a whole buffer for each slot that is one, then the
// argument block, padded to 8 bytes, then the dynamic local block, if it has these. A buffer's slot
// holds the offset of a view, because sub-buffers must be aligned and may not overlap.
struct Signature {
  ir::KernelInterface interface;
  bool has_block_in_memory = false;           // As a buffer, where a struct would be too large.
  std::uint32_t max_group_size = UINT32_MAX;  // A limit that the driver does not know of.
};

inline bool is_buffer(const ir::Slot& slot) {
  return slot.source == ir::Slot::Source::Buffer || slot.source == ir::Slot::Source::Constants;
}

// The first line of the source is a comment that starts so, and holds the build options.
inline constexpr std::string_view kOptionsComment = "// Build with: ";

struct Code {
  // Throws an Error if `bytes` are cut short or of another version.
  static Code unpack(std::string_view bytes);
  std::string pack() const;

  Signature signature;
  std::string program;  // Source, or the driver's binary.
};

}  // namespace gantry::opencl
