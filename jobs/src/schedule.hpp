// Cuts a job's steps into sections, each of which becomes one graph, and loops over them.
//
// Short repeats are unrolled, so most jobs are one section. The body of a long one is a section of
// its own, which is replayed.
#ifndef GANTRY_JOBS_SCHEDULE_HPP
#define GANTRY_JOBS_SCHEDULE_HPP

#include "spec.hpp"

namespace gantry::jobs {

// In one run, with repeats counted.
inline constexpr std::uint64_t kMaxSteps = 100'000'000;

// Sections, by their index, and inner loops, to run `count` times.
struct Loop {
  std::uint64_t count = 1;
  std::vector<std::variant<std::size_t, Loop>> body;
};

struct Schedule {
  // Where a buffer is used, if not in exactly one section.
  static constexpr std::size_t kNowhere = SIZE_MAX;
  static constexpr std::size_t kSeveral = SIZE_MAX - 1;

  // Launches and operations of the JobSpec. The first section, perhaps empty, runs first and once.
  std::vector<std::vector<const StepSpec*>> sections;
  Loop run;
  std::vector<std::size_t> section_of_buffer;
  // Those under `repeat: 0`, which are only to be checked.
  std::vector<const StepSpec*> skipped;
};

Schedule make_schedule(const JobSpec& job, const Scope& scope);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_SCHEDULE_HPP
