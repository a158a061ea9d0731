// Where a job's programs and graphs come from: the installed plugins, or a bundle's transcript.
#ifndef GANTRY_JOBS_TOOLCHAIN_HPP
#define GANTRY_JOBS_TOOLCHAIN_HPP

#include "frame.hpp"
#include "gantry/transcript.hpp"

namespace gantry::jobs {

struct Toolchain {
  // The program at `index` of the job's.
  Program build(const JobSpec& job, std::size_t index, const BuildOptions& options) const;
  Graph make_graph() const;
  // Fails if the job is a bundle's that was planned for other sizes or temporaries, unless it can
  // be planned anew. `frame` may be that of one batch.
  void check_can_plan(const JobSpec& job, const Frame& frame) const;

  Device device;
  bool fuse = true;
  Transcript transcript{};  // Null, being taken, or a bundle's.
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_TOOLCHAIN_HPP
