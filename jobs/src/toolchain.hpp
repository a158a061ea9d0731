// Where a job's programs and graphs come from.
#ifndef GANTRY_JOBS_TOOLCHAIN_HPP
#define GANTRY_JOBS_TOOLCHAIN_HPP

#include "gantry/graph.hpp"

namespace gantry::jobs {

struct Toolchain {
  Graph make_graph() const { return Graph(device, {.fuse = fuse}); }

  Device device;
  bool fuse = true;
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_TOOLCHAIN_HPP
