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

// Each command sees the writes of all that was submitted to the VkQueue before it. A batch is
// reused: `begin`, commands, `end`, and once it has completed, `collect`.
class Batch {
 public:
  Batch(const Context& context, Allocator& allocator);

  void begin();
  // Whether it is time to submit. Until then, there is room for any one command.
  bool is_full() const;

  void launch(const gantry_launch_command& command);
  void copy(const gantry_region& destination, const gantry_region& source);
  void fill(const gantry_fill_command& command);
  // `collect` will set `ticks` to the device's clock after all earlier work. Once in a batch.
  void read_clock(std::shared_ptr<std::uint64_t> ticks);

  VkCommandBuffer end();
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

  void start_command();
  void barrier(VkPipelineStageFlags before, VkPipelineStageFlags after, VkAccessFlags accesses);
  Scratch take_scratch(std::uint64_t size);
  void record_copy(const gantry_region& destination, const gantry_region& source);
  gantry_region pattern_tile(const gantry_fill_command& command, std::uint64_t size);
  void bind_buffers(const Kernel& kernel, const gantry_launch_command& command);
  void push_arguments(const Kernel& kernel);

  const Context& vk_;
  Allocator& allocator_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  Owned<VkQueryPool> clock_;             // These two are made
  Owned<VkDescriptorPool> descriptors_;  // at first use.
  ir::ArgumentBlock arguments_;

  std::vector<std::unique_ptr<Allocation>> scratch_;  // All but the first last for one use.
  std::uint64_t scratch_used_ = 0;                    // Of the last.
  std::uint32_t command_count_ = 0;
  std::uint32_t descriptor_count_ = 0;
  VkPipeline bound_ = VK_NULL_HANDLE;
  std::vector<LoopReport> loop_reports_;
  std::shared_ptr<std::uint64_t> ticks_;
  Scratch clock_reading_{};
  Scratch completion_{};
};

}  // namespace gantry::vulkan
