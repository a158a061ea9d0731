// Finds memory for a graph's temporaries. Those that are not in use at the same time share it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/memories.hpp"

namespace gantry::core {

class Placement {
 public:
  // Places every argument that is a temporary, unless none of `work` uses that temporary.
  Placement(Device& device, const Memories& memories, std::span<const Work> work);

  std::uint64_t bytes() const { return bytes_; }
  // Call it before each replay. Queues the initial values that are still to be given.
  void initialize(Stream& stream);

 private:
  struct Kept {
    Temporary* temporary;
    bool is_written;
  };

  std::vector<Kept> unseen_;  // Those with memory of their own, until the first replay.
  std::uint64_t bytes_ = 0;
};

}  // namespace gantry::core
