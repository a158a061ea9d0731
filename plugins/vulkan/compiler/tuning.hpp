// Optimisations that a CUDA or OpenCL compiler makes by itself, and a shader compiler does not.
#pragma once

#include <optional>

#include "gantry/ir/analysis/roots.hpp"
#include "gantry/ir/gpu/lower.hpp"

namespace gantry::vulkan {

// Whether `root` is a buffer that nothing writes while the kernel runs.
bool is_unchanging(const ir::GpuKernel& kernel, const gantry_kernel_info& info,
                   std::optional<ir::Root> root);

// Moves out of each loop the loads that give the same in every iteration and come before its first
// exit. After that, a driver can count the iterations of `for (...; j < ends[row]; j++)`.
void hoist_unchanging_loads(ir::GpuKernel& kernel, const gantry_kernel_info& info);

// Asks for the unrolling of innermost loops that are known to end within a few iterations.
void mark_short_loops(ir::Function& kernel);

// Computes offsets from the start of a buffer in 32 bits. No buffer may need more.
void narrow_offsets(ir::Function& kernel);

}  // namespace gantry::vulkan
