// Passes numbered items through stages that work at the same time.
#ifndef GANTRY_JOBS_PIPELINE_HPP
#define GANTRY_JOBS_PIPELINE_HPP

#include <cstdint>
#include <functional>
#include <vector>

namespace gantry::jobs {

// Returns whether to go on.
using Stage = std::function<bool(std::uint64_t item)>;

// Each stage takes the items in order, after the stage before it, and at most `depth` items are
// under way. The last stage runs on the caller's thread, and each other on one of its own. If one
// throws or says to stop, all end after the item at hand; the first exception is thrown again.
void run_pipeline(const std::vector<Stage>& stages, std::uint64_t item_count, std::uint64_t depth);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_PIPELINE_HPP
