// The rewrites that only GLSL and Vulkan's drivers need. They follow ir::lower_for_gpu, and no
// general pass may follow them, since some of the built-ins that they call have effects.
#pragma once

#include <string>
#include <vector>

#include "compiler/target.hpp"
#include "gantry/ir/module.hpp"
#include "shader.hpp"

namespace gantry::vulkan {

// Replaces signed remainders, 64-bit switches and, where the device rounds them badly, quotients.
void replace_missing_arithmetic(ir::Module& module, const Target& target);

// Mesa 22 gets a signed comparison of a widened integer with a 64-bit constant wrong, and its
// lavapipe takes x * 0 to be 0 and x + 0 to be x, whatever x is. So neither is left for it to see.
void avoid_mesa_faults(ir::Module& module);

// Makes a work-item report a loop that the driver has cut short, and stop before it uses the
// results. Gives each loop's place.
std::vector<std::string> guard_loops(ir::Module& module);

// The optional features that the kernel uses.
std::vector<Requirement> requirements_of(const ir::Module& module);

}  // namespace gantry::vulkan
