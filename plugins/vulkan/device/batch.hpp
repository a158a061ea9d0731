// The commands of one submission, and the memory that they need until it has completed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "device/kernel.hpp"
#include "device/memory.hpp"
#include "gantry/error.hpp"
#include "gantry/ir/gpu/dispatch.hpp"

namespace gantry::vulkan {

// A kind of work, as one side of a barrier. A barrier between launches costs less than half as much
// if it names no other kind.
struct Work {
  VkPipelineStageFlags stages;
  VkAccessFlags reads;
  VkAccessFlags writes;
};

inline constexpr Work kAnyWork{VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT,
                               VK_ACCESS_MEMORY_WRITE_BIT};

// Each command waits for the one before it, and so sees the writes of all before that. A batch is
// reused: `begin`, commands, `end`, and once it has completed, `collect`.
class Batch {
 public:
  Batch(const Context& context, Allocator& allocator);

  // `earlier` is what the first command waits for.
  void begin(Work earlier);
  Work last_work() const { return last_work_; }
  // Whether it is time to submit. Until then, there is room for any one command.
  bool is_full() const;

  void launch(const gantry_launch_command& command);
  void copy(const gantry_region& destination, const gantry_region& source);
  void fill(const gantry_fill_command& command);
  // `collect` will set `ticks` to the device's clock after all earlier work. Once in a batch.
  void read_clock(std::shared_ptr<std::uint64_t> ticks);

  // The host will see the writes. If `is_shared`, so will the commands that it submits.
  VkCommandBuffer end(bool is_shared);
  // Gives the failure of a kernel, if any. Throws if the device was lost.
  std::optional<Error> collect();

 private:
  // Bytes that both the host and the device see.
  struct Scratch {
    gantry_region region;
    std::byte* host;
  };
  struct LoopReport {
    const Kernel* kernel;
    const std::byte* number;
  };

  void start_command(Work work);
  void barrier_before(Work work);
  Scratch take_scratch(std::uint64_t size);
  void record_copy(const gantry_region& destination, const gantry_region& source);
  gantry_region pattern_tile(const gantry_fill_command& command, std::uint64_t size);
  void bind_buffers(const Kernel& kernel, const gantry_launch_command& command);
  void push_arguments(const Kernel& kernel);

  const Context& vk_;
  Allocator& allocator_;
  Owned<VkCommandPool> pool_;
  Owned<VkEvent> completion_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  Owned<VkQueryPool> clock_;             // These two are made
  Owned<VkDescriptorPool> descriptors_;  // at first use.
  ir::ArgumentBlock arguments_;

  std::vector<std::unique_ptr<Allocation>> scratch_;  // All but the first last for one use.
  std::uint64_t scratch_used_ = 0;                    // Of the last.
  std::uint32_t command_count_ = 0;
  std::uint32_t descriptor_count_ = 0;
  Work last_work_ = kAnyWork;
  VkPipeline bound_ = VK_NULL_HANDLE;
  std::vector<LoopReport> loop_reports_;
  std::shared_ptr<std::uint64_t> ticks_;
  Scratch clock_reading_{};
};

}  // namespace gantry::vulkan
