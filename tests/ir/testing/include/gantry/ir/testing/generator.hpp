// Random kernels, for comparing a pass or a backend with the interpreter.
#pragma once

#include <cstdint>

#include "gantry/ir/module.hpp"
#include "gantry/ir/testing/interpreter.hpp"

namespace gantry::ir::testing {

inline constexpr const char* kRandomKernelName = "random";

// The parameters are a buffer that is written, one that is read, one for atomics, an int, and a
// local argument.
struct RandomKernel {
  Module module;
  Launch launch;
};

// The kernel has helpers, uniform and divergent branches, switches, loops with several exits,
// private arrays, barriers under all of these, atomics, wide loads and id-derived addresses. Its
// results are the same bits on any correct implementation: it has no races, reads nothing
// unwritten, and exposes neither the bits of a NaN nor whether a multiply-add was fused.
RandomKernel generate_kernel(std::uint64_t seed);

}  // namespace gantry::ir::testing
