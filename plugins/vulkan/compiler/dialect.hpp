// GLSL, for the shared printer.
#pragma once

#include <string>
#include <string_view>

#include "compiler/banks.hpp"
#include "compiler/target.hpp"
#include "shader.hpp"

namespace gantry::vulkan {

// A kernel after all rewrites, and what was decided for it.
struct LoweredKernel {
  const ir::GpuKernel& kernel;
  const gantry_kernel_info& info;
  const Banks& banks;
  Target target;
  PushLayout push;
};

// Whether the dialect has this built-in, accurately enough.
bool has_builtin(std::string_view name, bool relaxed_math);

std::string print_glsl(const LoweredKernel& lowered);

}  // namespace gantry::vulkan
