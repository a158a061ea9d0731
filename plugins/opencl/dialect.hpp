// OpenCL C 1.2, as any driver reads it.
#pragma once

#include <string>
#include <string_view>

#include "code.hpp"
#include "gantry/ir/gpu/lower.hpp"
#include "target.hpp"

namespace gantry::opencl {

// Whether the driver's version of a built-in is used.
bool has_builtin(std::string_view name);

std::string print_source(const ir::GpuKernel& kernel, const Signature& signature,
                         const Target& target);

}  // namespace gantry::opencl
