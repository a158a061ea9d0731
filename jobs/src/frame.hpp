// What the names in a job's steps stand for, in one run or one batch.
#ifndef GANTRY_JOBS_FRAME_HPP
#define GANTRY_JOBS_FRAME_HPP

#include "gantry/device.hpp"
#include "gantry/ndarray.hpp"
#include "spec.hpp"

namespace gantry::jobs {

// The lists run parallel to JobSpec::buffers.
struct Frame {
  Scope scope;
  std::vector<ArrayLayout> layouts;
  std::vector<bool> is_private;  // Only the steps see the buffer, so a graph may own it.
  std::vector<Buffer> buffers;
  bool is_batch = false;  // Its private buffers then start afresh in each.
};

inline std::uint64_t element_count(const ArrayLayout& layout) {
  return layout.byte_size() / size_of(layout.dtype);
}

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_FRAME_HPP
