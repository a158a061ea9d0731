// CUDA C as NVRTC reads it, with no header.
#pragma once

#include <string>
#include <string_view>

#include "gantry/ir/gpu/lower.hpp"

namespace gantry::cuda {

// Whether CUDA has its own version of a built-in, accurate enough for OpenCL.
bool has_builtin(std::string_view name);

std::string print_source(const ir::GpuKernel& kernel);

}  // namespace gantry::cuda
