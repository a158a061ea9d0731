// A Gantry queue and its marks. Many share one VkQueue.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

#include "device/timeline.hpp"

namespace gantry::vulkan {

class Mark {
 public:
  Mark(const PhysicalDevice& physical, Timeline& timeline, bool timed);

  bool reached(bool wait) const;
  double seconds_since(const Mark& start) const;

 private:
  const PhysicalDevice& physical_;
  Timeline& timeline_;
  std::shared_ptr<std::uint64_t> ticks_;
  Timeline::Serial serial_;
};

// Transfers of ordinary host memory wait for the device, so the runtime gives them a thread.
class Queue {
 public:
  Queue(const Context& context, Allocator& allocator, const LockedQueue& queue, bool is_shared)
      : physical_(context.physical()),
        allocator_(allocator),
        timeline_(context, allocator, queue, is_shared) {}

  void submit(std::span<const gantry_command> commands);
  void finish() { timeline_.finish(); }
  std::unique_ptr<Mark> mark(bool timed) {
    return std::make_unique<Mark>(physical_, timeline_, timed);
  }
  Timeline& timeline() { return timeline_; }

  // For `submit`, or else followed by `finish`.
  void launch(const gantry_launch_command& command);
  void copy(const gantry_copy_command& command);
  void upload(const gantry_transfer_command& command);
  void download(const gantry_transfer_command& command);
  void fill(const gantry_fill_command& command);

 private:
  // Pinned memory that a transfer passes through. The host works on one while the device works on
  // the other.
  struct Stage {
    std::unique_ptr<Allocation> memory;
    std::uint64_t capacity = 0;
    Timeline::Serial last_use = 0;
  };

  void drain();
  Stage& next_stage(std::uint64_t size);
  void copy_through(Stage& stage, const gantry_region& destination, const gantry_region& source);

  const PhysicalDevice& physical_;
  Allocator& allocator_;
  std::array<Stage, 2> stages_;
  std::size_t stage_turn_ = 0;
  Timeline timeline_;  // Ends first, since it may still wait for work that uses the stages.
};

}  // namespace gantry::vulkan
