// A job's steps with every name looked up and every launch checked, ready to be queued.
#ifndef GANTRY_JOBS_PLAN_HPP
#define GANTRY_JOBS_PLAN_HPP

#include "buffers.hpp"
#include "programs.hpp"

namespace gantry::jobs {

// In one run, with repeats counted.
inline constexpr std::uint64_t kMaxLaunches = 100'000'000;

struct PlannedLaunch {
  yaml::Node node;
  Kernel kernel;
  Range range;
  Arguments arguments;
};

// Steps to run `count` times. A repeat stays a loop, and those that would launch nothing are gone.
struct Plan {
  std::uint64_t count = 1;
  std::vector<std::variant<PlannedLaunch, Plan>> steps;
};

// Queues nothing on `stream`.
Plan make_plan(const JobSpec& job, const ProgramSet& programs, const BufferSet& buffers,
               const Scope& scope, const Stream& stream);

void enqueue(const Plan& plan, const Stream& stream);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_PLAN_HPP
