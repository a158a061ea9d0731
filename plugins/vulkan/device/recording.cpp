#include "device/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "gantry/sdk/rounding.hpp"

namespace gantry::vulkan {
namespace {

constexpr std::uint32_t kMostCommands = 256;
constexpr std::uint64_t kScratchSize = std::uint64_t{64} * 1024;
constexpr std::uint64_t kLargestTile = 4096;

constexpr Work kLaunch{VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_READ_BIT,
                       VK_ACCESS_SHADER_WRITE_BIT};
constexpr Work kLaunchWithBindings{kLaunch.stages, kLaunch.reads | VK_ACCESS_UNIFORM_READ_BIT,
                                   kLaunch.writes};

template <typename Number>
Number read_number(const std::byte* bytes) {
  Number number;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

}  // namespace

Recording::Recording(const Context& context, Allocator& allocator, Use use)
    : vk_(context),
      allocator_(allocator),
      use_(use),
      pool_(context, context.vkCreateCommandPool,
            VkCommandPoolCreateInfo{
                .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                .flags = use == Use::Once ? VkFlags{VK_COMMAND_POOL_CREATE_TRANSIENT_BIT} : 0,
                .queueFamilyIndex = *context.physical().queue_family},
            context.vkDestroyCommandPool, "create a command pool") {
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .level = use == Use::Once
                                                      ? VK_COMMAND_BUFFER_LEVEL_PRIMARY
                                                      : VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                         .commandBufferCount = 1};
  check(vk_.vkAllocateCommandBuffers(vk_.device(), &info, &commands_), "create a command buffer");
}

void Recording::begin(std::optional<Work> earlier) {
  check(vk_.vkResetCommandPool(vk_.device(), pool_.get(), 0), "reset a command pool");
  if (descriptor_count_ != 0) vk_.vkResetDescriptorPool(vk_.device(), descriptors_.get(), 0);
  if (!scratch_.empty()) scratch_.resize(1);
  scratch_used_ = command_count_ = descriptor_count_ = 0;
  bound_ = VK_NULL_HANDLE;
  loop_reports_.clear();
  executed_.clear();
  last_work_ = earlier;

  const VkCommandBufferInheritanceInfo nothing{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = use_ == Use::Once
                                                   ? VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT
                                                   : VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
                                      .pInheritanceInfo = &nothing};
  check(vk_.vkBeginCommandBuffer(commands_, &info), "begin a command buffer");
}

bool Recording::is_full() const {
  return command_count_ >= kMostCommands || descriptor_count_ >= kMostDescriptors ||
         scratch_.size() > 1;
}

void Recording::launch(const gantry_launch_command& command) {
  Kernel& kernel = *static_cast<Kernel*>(command.kernel);
  if (kernel.shader().is_native) kernel.check_native(command);
  bool is_first = true;
  const auto dispatch = [&](const std::array<std::uint32_t, 3>& groups) {
    if (std::exchange(is_first, false)) {
      VkPipeline pipeline = kernel.pipeline(command.range.local, arguments_.dynamic_local_size());
      start_command(kernel.shader().bindings.empty() ? kLaunch : kLaunchWithBindings);
      if (std::exchange(bound_, pipeline) != pipeline) {
        vk_.vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      }
      if (!kernel.shader().bindings.empty()) bind_buffers(kernel, command);
    }
    push_arguments(kernel);
    vk_.vkCmdDispatch(commands_, groups[0], groups[1], groups[2]);
  };
  arguments_.for_each_dispatch(kernel.shader().interface, command, address_of,
                               kernel.constants_address(), dispatch);
}

void Recording::push_arguments(const Kernel& kernel) {
  const Shader& shader = kernel.shader();
  const PushLayout& layout = shader.push;
  const auto push = [&](std::uint32_t offset, std::uint32_t size, const void* bytes) {
    vk_.vkCmdPushConstants(commands_, kernel.layout(), VK_SHADER_STAGE_COMPUTE_BIT, offset, size,
                           bytes);
  };
  const auto push_scratch = [&](std::uint32_t offset, std::uint64_t size) {
    const Scratch scratch = take_scratch(size);
    const VkDeviceAddress address = address_of(scratch.region);
    push(offset, sizeof address, &address);
    return scratch.host;
  };
  if (layout.block_bytes != 0) push(0, layout.block_bytes, arguments_.data());
  if (layout.overflow) {
    const std::uint32_t rest = shader.interface.block_size - layout.block_bytes;
    std::memcpy(push_scratch(*layout.overflow, rest), arguments_.data() + layout.block_bytes, rest);
  }
  if (layout.report) {
    loop_reports_.push_back({&kernel, push_scratch(*layout.report, sizeof(std::uint32_t))});
  }
}

void Recording::bind_buffers(const Kernel& kernel, const gantry_launch_command& command) {
  if (!descriptors_) {
    // What fills a batch may take as many again.
    const std::array<VkDescriptorPoolSize, 2> sizes{
        {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2 * kMostDescriptors},
         {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 2 * kMostDescriptors}}};
    const VkDescriptorPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          .maxSets = kMostCommands + kMostAtOnce,
                                          .poolSizeCount = sizes.size(),
                                          .pPoolSizes = sizes.data()};
    descriptors_ = {vk_, vk_.vkCreateDescriptorPool, info, vk_.vkDestroyDescriptorPool,
                    "create a descriptor pool"};
  }
  const std::vector<Binding>& bindings = kernel.shader().bindings;
  VkDescriptorSetLayout layout = kernel.set_layout();
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                         descriptors_.get(), 1, &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vk_.vkAllocateDescriptorSets(vk_.device(), &info, &set), "allocate descriptors");
  descriptor_count_ += bindings.size();

  for (std::size_t i = 0; i < bindings.size(); ++i) {
    const gantry_region& region = command.arguments[i].region;
    const VkDescriptorBufferInfo buffer{buffer_of(region).handle, region.offset, region.size};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = bindings[i].number,
                                     .descriptorCount = 1,
                                     .descriptorType = bindings[i].type,
                                     .pBufferInfo = &buffer};
    vk_.vkUpdateDescriptorSets(vk_.device(), 1, &write, 0, nullptr);
  }
  vk_.vkCmdBindDescriptorSets(commands_, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout(), 0, 1,
                              &set, 0, nullptr);
}

void Recording::copy(const gantry_region& destination, const gantry_region& source) {
  start_command(kTransfer);
  record_copy(destination, source);
}

// Vulkan fills only whole, aligned words with one word. All else is copied from a tile of the
// pattern, and what a tile cannot cover from the part that is already done.
void Recording::fill(const gantry_fill_command& command) {
  const gantry_region& region = command.region;
  const bool repeats_word =
      command.pattern_size <= 4 ||
      std::equal(command.pattern + 4, command.pattern + command.pattern_size, command.pattern);
  const gantry_region tile =
      pattern_tile(command, repeats_word ? 4 : std::min(region.size, kLargestTile));
  const auto copy_tile = [&](std::uint64_t offset, std::uint64_t size) {
    if (size != 0) record_copy(part_of(region, offset, size), part_of(tile, 0, size));
  };
  start_command(kTransfer);
  if (repeats_word) {
    const std::uint64_t head = std::min(align_up(region.offset, 4) - region.offset, region.size);
    const std::uint64_t body = (region.size - head) / 4 * 4;
    copy_tile(0, head);
    copy_tile(head + body, region.size - head - body);
    if (body == 0) return;
    vk_.vkCmdFillBuffer(commands_, buffer_of(region).handle, region.offset + head, body,
                        read_number<std::uint32_t>(buffer_of(tile).host + tile.offset));
    return;
  }
  copy_tile(0, tile.size);
  for (std::uint64_t done = tile.size; done < region.size; done *= 2) {
    const std::uint64_t size = std::min(done, region.size - done);
    copy(part_of(region, done, size), part_of(region, 0, size));
  }
}

gantry_region Recording::pattern_tile(const gantry_fill_command& command, std::uint64_t size) {
  const Scratch tile = take_scratch(size);
  for (std::uint64_t i = 0; i < size; ++i) {
    tile.host[i] = std::byte{command.pattern[i & (command.pattern_size - 1)]};
  }
  return tile.region;
}

void Recording::add(std::span<const gantry_command> commands) {
  for (const gantry_command& command : commands) {
    switch (command.kind) {
      case GANTRY_COMMAND_LAUNCH: launch(*command.launch); break;
      case GANTRY_COMMAND_FILL: fill(*command.fill); break;
      default: copy(command.copy->destination, command.copy->source);
    }
  }
}

void Recording::execute(std::shared_ptr<Recording> other) {
  const Recording& added = *executed_.emplace_back(std::move(other));
  start_command(added.first_work_);
  vk_.vkCmdExecuteCommands(commands_, 1, &added.commands_);
  command_count_ += added.command_count_;
  last_work_ = added.last_work_;
  bound_ = VK_NULL_HANDLE;
  loop_reports_.insert(loop_reports_.end(), added.loop_reports_.begin(), added.loop_reports_.end());
}

VkCommandBuffer Recording::end() {
  check(vk_.vkEndCommandBuffer(commands_), "end a command buffer");
  return commands_;
}

// A report is cleared, since a repeated recording will use it again.
std::optional<Error> Recording::collect() {
  std::optional<Error> failure;
  for (const auto [kernel, bytes] : loop_reports_) {
    const auto number = read_number<std::uint32_t>(bytes);
    if (number == 0) continue;
    std::memset(bytes, 0, sizeof number);
    if (failure) continue;
    failure.emplace(
        GANTRY_ERROR_DEVICE,
        fmt::format("{}: {} cut this loop of kernel '{}' short: its driver allows a "
                    "work-item at most 65,535 loop iterations in all",
                    kernel->shader().loops.at(number - 1), vk_.physical().name(), kernel->name()));
  }
  executed_.clear();
  return failure;
}

void Recording::start_command(Work work) {
  if (command_count_++ == 0) first_work_ = work;
  if (last_work_) barrier_before(work);
  last_work_ = work;
}

void Recording::barrier_before(Work work) {
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, last_work_->writes,
                               work.reads | work.writes};
  vk_.vkCmdPipelineBarrier(commands_, last_work_->stages, work.stages, 0, 1, &memory, 0, nullptr, 0,
                           nullptr);
}

// The bytes are zero.
Recording::Scratch Recording::take_scratch(std::uint64_t size) {
  std::uint64_t offset = align_up(scratch_used_, 16);
  if (scratch_.empty() || offset + size > kScratchSize) {
    scratch_.push_back(allocator_.allocate(GANTRY_MEMORY_PINNED, std::max(size, kScratchSize)));
    offset = 0;
  }
  scratch_used_ = offset + size;
  Allocation& memory = *scratch_.back();
  std::memset(memory.host + offset, 0, size);
  return {memory.region(offset, size), memory.host + offset};
}

void Recording::record_copy(const gantry_region& destination, const gantry_region& source) {
  const VkBufferCopy extent{source.offset, destination.offset, source.size};
  vk_.vkCmdCopyBuffer(commands_, buffer_of(source).handle, buffer_of(destination).handle, 1,
                      &extent);
}

}  // namespace gantry::vulkan
