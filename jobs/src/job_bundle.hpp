// A job as a bundle holds it: its text, what it was planned for, and its small inputs.
#ifndef GANTRY_JOBS_JOB_BUNDLE_HPP
#define GANTRY_JOBS_JOB_BUNDLE_HPP

#include "gantry/job.hpp"
#include "spec.hpp"
#include "toolchain.hpp"

namespace gantry::jobs {

struct OpenedJob {
  JobSpec spec;
  Toolchain tools;
};

// `bytes` are those of a job file or of a job's bundle.
OpenedJob open_job(Device device, std::string_view bytes, const std::string& path, bool fuse);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_JOB_BUNDLE_HPP
