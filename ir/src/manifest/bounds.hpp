// Finds the buffer accesses that a kernel is certain to make.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gantry/ir/analysis/roots.hpp"
#include "gantry/ir/module.hpp"

namespace gantry::ir {

// The fields mean what those of gantry_access_bound mean.
struct AccessBound {
  std::uint32_t size = 0;
  std::vector<gantry_affine_term> terms;
  std::array<std::int32_t, 3> id_limits{};
  Location location;
};

// The bounds of each parameter of a prepared kernel. Of accesses that differ only by a constant,
// the lowest and the highest are kept.
std::vector<std::vector<AccessBound>> find_access_bounds(const Function& kernel,
                                                         const Roots& roots);

}  // namespace gantry::ir
