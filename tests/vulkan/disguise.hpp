// A Vulkan layer that makes the machine's device show what lavapipe does not, and counts its calls.
// It also has a saboteur; see common/saboteur.hpp.
#pragma once

#include <atomic>
#include <cstdint>

namespace gantry::test {

struct Disguise {
  // A GPU with NVIDIA's driver, whose memory the host does not see, with low limits.
  std::atomic<bool> is_discrete = true;
  std::atomic<bool> lacks_doubles = false;
  std::atomic<bool> lacks_addresses = false;
  // Subgroups only have ballots and plain broadcasts, local memory has no 64-bit atomics, floats
  // cannot be told to flush, and a shader has two buffers at most.
  std::atomic<bool> is_modest = false;
  std::atomic<bool> ties_rounding = false;  // All widths of floats share one setting.
  // Submissions run nothing, and still signal their semaphores.
  std::atomic<bool> is_lost = false;
  // Semaphores read as zero, and waits for them still succeed.
  std::atomic<bool> counts_nothing = false;
  std::atomic<int> early_timeouts = 0;  // So many waits end at once.

  std::atomic<int> devices_created = 0;
  std::atomic<int> pipelines = 0;
  std::atomic<int> submissions = 0;
  std::atomic<int> allocations = 0;
  // The sum of the widths for which the last shader asked for rounding to the nearest.
  std::atomic<std::uint32_t> rounded_widths = 0;
};

inline constexpr std::uint32_t kDisguisedGroupCounts[3] = {4096, 5, 3};

__attribute__((visibility("default"))) Disguise& disguise();

}  // namespace gantry::test
