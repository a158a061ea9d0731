// What this process has of the machine that it runs on.
#pragma once

#include <cstdint>
#include <string>

#include "target.hpp"

namespace gantry::cpu {

struct Host {
  std::string name;
  std::string vendor;
  Target target;
  // These respect the affinity mask and the container's limits.
  unsigned cores = 1;
  std::uint64_t total_memory = 0;
  std::uint64_t free_memory = 0;
};

// The best that the processor and the kernel support.
Target host_target();
Host inspect_host();
// The last-level cache that so many threads have between them.
std::uint64_t cache_bytes_for(unsigned threads);

}  // namespace gantry::cpu
