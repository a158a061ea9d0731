// OpenCL C 1.2, as any driver reads it.
#pragma once

#include <string>
#include <string_view>

#include "gantry/ir/gpu/lower.hpp"

namespace gantry::opencl {

// Whether the driver's version of a built-in is used.
bool has_builtin(std::string_view name);

inline bool is_buffer(const ir::Slot& slot) {
  return slot.source == ir::Slot::Source::Buffer || slot.source == ir::Slot::Source::Constants;
}

// The kernel takes a whole buffer for each slot that is one, then the argument block as a struct,
// padded to 8 bytes, then the dynamic local block, if it has these. A buffer's slot holds the
// offset of a view, because sub-buffers must be aligned and may not overlap.
std::string print_source(const ir::GpuKernel& kernel, bool has_fma);

}  // namespace gantry::opencl
