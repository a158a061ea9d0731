// Drivers state no limit on a kernel's private memory, and some crash past theirs.
#pragma once

#include <cstdint>
#include <string_view>

#include "gantry/ir/gpu/lower.hpp"

namespace gantry::ir {

// Throws, naming the variable that takes a work-item past `limit` bytes. `whose` completes "the
// most that ...".
void check_private_memory(const GpuKernel& kernel, std::uint64_t limit, std::string_view whose);

// With CUDA's limit, which no other GPU is known to pass.
inline void check_private_memory(const GpuKernel& kernel) {
  check_private_memory(kernel, std::uint64_t{512} * 1024, "a GPU backend gives a work-item");
}

}  // namespace gantry::ir
