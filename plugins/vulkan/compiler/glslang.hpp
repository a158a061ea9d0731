// GLSL to SPIR-V.
#pragma once

#include <string>
#include <string_view>

#include "gantry/c/base.h"
#include "shader.hpp"

namespace gantry::vulkan {

struct GlslOutput {
  Spirv code;
  std::string warnings;
};

// Compiles a compute shader. `name` is for messages, and quoted includes start beside it. Throws
// GANTRY_ERROR_COMPILE with the compiler's messages.
GlslOutput compile_glsl(std::string_view text, const char* name,
                        const gantry_build_options& options = {});

}  // namespace gantry::vulkan
