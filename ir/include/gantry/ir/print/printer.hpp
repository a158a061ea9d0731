// The one printer for CUDA C, OpenCL C and GLSL.
#pragma once

#include <string>

#include "gantry/ir/module.hpp"
#include "gantry/ir/print/dialect.hpp"

namespace gantry::ir {

// Writes the function of a GpuKernel as source: one statement for each instruction, so that the
// language has no freedom to reorder or fuse. Names and literals are made from numbers alone.
std::string print_kernel(const Function& kernel, const Dialect& dialect);

}  // namespace gantry::ir
