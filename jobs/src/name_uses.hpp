// Finds where a job uses its names: which buffers each step takes, which buffers are streamed, and
// which numbers shape the graphs.
#ifndef GANTRY_JOBS_NAME_USES_HPP
#define GANTRY_JOBS_NAME_USES_HPP

#include "spec.hpp"

namespace gantry::jobs {

// Sets StepSpec::buffers, BufferSpec::is_streamed and exposed_by, and JobSpec::shaping_names. Fails
// where the name of a `batch` is used in a way that has no one meaning.
void trace_names(JobSpec& job);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_NAME_USES_HPP
