// The commands of one submission.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "device/recording.hpp"

namespace gantry::vulkan {

// A batch is reused: `begin`, commands, `end`, and once it has completed, `collect`.
class Batch : private Recording {
 public:
  Batch(const Context& context, Allocator& allocator);

  using Recording::add;
  using Recording::command_count;
  using Recording::copy;
  using Recording::execute;
  using Recording::fill;
  using Recording::is_full;
  using Recording::last_work;
  using Recording::launch;

  // `earlier` is what the first command waits for.
  void begin(Work earlier);
  // `collect` will set `ticks` to the device's clock after all earlier work. Once in a batch.
  void read_clock(std::shared_ptr<std::uint64_t> ticks);
  // The host will see the writes. If `is_shared`, so will the commands that it submits.
  VkCommandBuffer end(bool is_shared);
  // Gives the failure of a kernel, if any. Throws if the device was lost.
  std::optional<Error> collect();

 private:
  Owned<VkEvent> completion_;
  Owned<VkQueryPool> clock_;  // Made at first use.
  std::shared_ptr<std::uint64_t> ticks_;
  Scratch clock_reading_{};
};

}  // namespace gantry::vulkan
