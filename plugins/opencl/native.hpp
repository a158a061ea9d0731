// Native kernels: OpenCL C that goes to the driver as it is, extensions and all.
#pragma once

#include <memory>
#include <string_view>

#include "gantry/sdk/compiler.hpp"
#include "kernel.hpp"

namespace gantry::opencl {

// The code that it gives is the driver's binary.
void build_native(const Context& context, const gantry_source& source,
                  const sdk::ProgramOutput& output);

std::unique_ptr<Kernel> load_native_kernel(const Context& context, std::string_view binary,
                                           const gantry_kernel_info& info);

}  // namespace gantry::opencl
