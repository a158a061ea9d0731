// Sources and sinks of rows in the host's memory.
#ifndef GANTRY_JOBS_MEMORY_ROWS_HPP
#define GANTRY_JOBS_MEMORY_ROWS_HPP

#include "gantry/job.hpp"

namespace gantry::jobs {

// The memory given to RowSource::from_memory or RowSink::to_memory, and none for any other
// function. These functions leave rows alone that are already in their place in it.
std::span<const std::byte> memory_of(const RowSource& source);
std::span<const std::byte> memory_of(const RowSink& sink);

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_MEMORY_ROWS_HPP
