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

// Hides from Mesa 22 what it gets wrong:
// - a signed comparison of a widened integer with a 64-bit constant;
// - a 64-bit integer converted to a float and back, which it takes to be unchanged;
// - on lavapipe, x * 0 and x + 0, which it takes to be 0 and x whatever x is;
// - on lavapipe, an atomic whose operand is the bits of a computed float, which aborts the process.
void avoid_mesa_faults(ir::Module& module);

// Hides from NVIDIA's driver 580 the idioms that it recognises and then gets wrong:
// - swapping the two bytes of a 16-bit number, which gives 0;
// - an integer converted to a float and back, which it takes to be unchanged;
// - counting the bits of a narrow result, or extending its sign, where it skips the wrap;
// - the lowest bit of a 64-bit number, flipped by a condition, where it tests all the bits;
// - a store to one of two private addresses, which a later load of the first always sees;
// - saturating sums and differences of other widths than 32 bits.
void avoid_nvidia_faults(ir::Module& module);

// Makes a work-item report a loop that the driver has cut short, and stop before it uses the
// results. Gives each loop's place.
std::vector<std::string> guard_loops(ir::Module& module);

// Throws if the kernel nests deeper than lavapipe can follow.
void check_nesting(const ir::Module& module);

// The optional features that the kernel uses.
std::vector<Requirement> requirements_of(const ir::Module& module);

}  // namespace gantry::vulkan
