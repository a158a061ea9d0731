#include "device/batch.hpp"

#include <cstring>
#include <utility>

#include "gantry/support/retry.hpp"

namespace gantry::vulkan {
namespace {

constexpr Work kHostWork{VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT,
                         VK_ACCESS_HOST_WRITE_BIT};
constexpr Work kHostAndAnyWork{kHostWork.stages | kAnyWork.stages, kHostWork.reads | kAnyWork.reads,
                               kHostWork.writes | kAnyWork.writes};

}  // namespace

Batch::Batch(const Context& context, Allocator& allocator)
    : Recording(context, allocator, Use::Once),
      completion_(context, context.vkCreateEvent,
                  VkEventCreateInfo{VK_STRUCTURE_TYPE_EVENT_CREATE_INFO}, context.vkDestroyEvent,
                  "create an event") {}

void Batch::begin(Work earlier) {
  ticks_ = nullptr;
  check(context().vkResetEvent(context().device(), completion_.get()), "reset an event");
  Recording::begin(earlier);
}

// The result is copied by the device, since asking for it makes some drivers wait for all queues.
void Batch::read_clock(std::shared_ptr<std::uint64_t> ticks) {
  if (!clock_) {
    const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = 1};
    clock_ = {context(), context().vkCreateQueryPool, info, context().vkDestroyQueryPool,
              "create a timestamp"};
  }
  clock_reading_ = take_scratch(sizeof *ticks);
  const gantry_region& reading = clock_reading_.region;
  start_command(kTransfer);
  context().vkCmdResetQueryPool(handle(), clock_.get(), 0, 1);
  context().vkCmdWriteTimestamp(handle(), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, clock_.get(), 0);
  context().vkCmdCopyQueryPoolResults(handle(), clock_.get(), 0, 1, buffer_of(reading).handle,
                                      reading.offset, reading.size,
                                      VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT);
  ticks_ = std::move(ticks);
}

// A wait may succeed on a lost device, so the last command leaves a mark.
VkCommandBuffer Batch::end(bool is_shared) {
  barrier_before(is_shared ? kHostAndAnyWork : kHostWork);
  context().vkCmdSetEvent(handle(), completion_.get(), VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  return Recording::end();
}

std::optional<Error> Batch::collect() {
  const auto ask = [&] {
    return context().vkGetEventStatus(context().device(), completion_.get());
  };
  if (support::retry(ask, lacks_memory) != VK_EVENT_SET) {
    fail(VK_ERROR_DEVICE_LOST, "finish the queued work");
  }
  if (ticks_) std::memcpy(ticks_.get(), clock_reading_.host, sizeof *ticks_);
  return Recording::collect();
}

}  // namespace gantry::vulkan
