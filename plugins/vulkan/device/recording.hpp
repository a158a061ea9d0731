// A command buffer, and the memory that its commands need for as long as they may run.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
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
inline constexpr Work kTransfer{VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_READ_BIT,
                                VK_ACCESS_TRANSFER_WRITE_BIT};

// Each command waits for the one before it, and so sees the writes of all before that.
class Recording {
 public:
  static constexpr std::size_t kMostAtOnce = 64;

  enum class Use {
    Once,      // For each `begin`, it is submitted.
    Repeated,  // Others execute it, any number of them at once.
  };

  Recording(const Context& context, Allocator& allocator, Use use);

  // `earlier` is what the first command waits for. Without it, `execute` sees to that.
  void begin(std::optional<Work> earlier);
  Work last_work() const { return *last_work_; }
  std::uint32_t command_count() const { return command_count_; }
  // Whether it is time to submit. Until then, there is room for any one command, or for a part of a
  // sequence.
  bool is_full() const;

  void launch(const gantry_launch_command& command);
  void copy(const gantry_region& destination, const gantry_region& source);
  void fill(const gantry_fill_command& command);
  // Only those three kinds.
  void add(std::span<const gantry_command> commands);
  // `other` has ended, and is kept until `collect` or the next `begin`.
  void execute(std::shared_ptr<Recording> other);

  VkCommandBuffer end();
  // Once it has completed: the failure of a kernel, if any.
  std::optional<Error> collect();

 protected:
  // Bytes that both the host and the device see.
  struct Scratch {
    gantry_region region;
    std::byte* host;
  };

  const Context& context() const { return vk_; }
  VkCommandBuffer handle() const { return commands_; }
  void start_command(Work work);
  void barrier_before(Work work);
  Scratch take_scratch(std::uint64_t size);

 private:
  struct LoopReport {
    const Kernel* kernel;
    std::byte* number;
  };

  void record_copy(const gantry_region& destination, const gantry_region& source);
  gantry_region pattern_tile(const gantry_fill_command& command, std::uint64_t size);
  void bind_buffers(const Kernel& kernel, const gantry_launch_command& command);
  void push_arguments(const Kernel& kernel);

  const Context& vk_;
  Allocator& allocator_;
  Use use_;
  Owned<VkCommandPool> pool_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  Owned<VkDescriptorPool> descriptors_;  // Made at first use.
  ir::ArgumentBlock arguments_;

  std::vector<std::unique_ptr<Allocation>> scratch_;  // All but the first last until `begin`.
  std::uint64_t scratch_used_ = 0;                    // Of the last.
  std::uint32_t command_count_ = 0;
  std::uint32_t descriptor_count_ = 0;
  Work first_work_ = kAnyWork;
  std::optional<Work> last_work_;
  VkPipeline bound_ = VK_NULL_HANDLE;
  std::vector<LoopReport> loop_reports_;
  std::vector<std::shared_ptr<Recording>> executed_;
};

}  // namespace gantry::vulkan
