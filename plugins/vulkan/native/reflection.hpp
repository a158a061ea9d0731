// The kernels of a SPIR-V module. A kernel's arguments are its buffers in descriptor set 0, by
// binding number, and then the members of its push constants.
#pragma once

#include <string>
#include <vector>

#include "gantry/c/manifest.h"
#include "shader.hpp"

namespace gantry::vulkan {

struct NativeParameter {
  gantry_parameter_kind kind;
  std::string name;
  // As in gantry_parameter.
  gantry_dtype dtype;
  std::uint32_t vector_width;
  std::uint32_t size;
};

struct NativeKernel {
  Shader shader;  // Without its code.
  std::vector<NativeParameter> parameters;
};

// `code` is valid, and `file` is its name. Throws if it uses what Gantry cannot supply.
std::vector<NativeKernel> reflect(const Spirv& code, const std::string& file);

}  // namespace gantry::vulkan
