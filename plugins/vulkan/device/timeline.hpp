// The batches of one Gantry queue, numbered in order, from recording to completion.
//
// A submission costs far more than a command. So the commands of one call are submitted at once
// only if the timeline is known to be idle. Those that follow share a batch, which goes when it is
// full, when someone waits, or after a moment, from a thread of the timeline's own. The first
// batches after a pause go sooner, so that the device works while the host records.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "device/batch.hpp"

namespace gantry::vulkan {

// May be used from several threads at once.
class Timeline {
 public:
  using Serial = std::uint64_t;

  // `is_shared`: the host submits to the queue too.
  Timeline(const Context& context, Allocator& allocator, const LockedQueue& queue, bool is_shared);
  ~Timeline();

  // Calls `commands` with the open batch.
  template <typename Commands>
  void record(Commands&& commands) {
    const std::scoped_lock lock(mutex_);
    commands(open_batch());
    if (open_->is_full()) submit();
  }
  // Sees to it that what has been recorded runs soon, with no further call.
  void schedule();
  // Submits what has been recorded. Once the serial is reached, so is all earlier work on the
  // queue. With `ticks`, the device's clock is read at that point.
  Serial flush(std::shared_ptr<std::uint64_t> ticks = nullptr);
  // Submits what has been recorded. From then on, the host may submit too.
  const LockedQueue& share();

  // Waits for all that has been recorded, whatever fails. Throws the first failure, and forgets it.
  void finish();
  // Throws only if the device is lost.
  bool reached(Serial serial, bool wait);
  // Throws the first failure up to `serial`, which has been reached.
  void report_failure(Serial serial, bool forget);

 private:
  Batch& open_batch();
  void submit();
  void hand_to_queue(Batch& batch);
  VkResult read_counter(Serial& completed) const;
  VkResult wait_for(Serial serial) const;
  void collect();
  void submit_late_batches();
  // Runs `step`, and keeps what it throws for every later call: work has gone missing.
  template <typename Step>
  void or_break(Step&& step);

  const Context& vk_;
  Allocator& allocator_;
  const LockedQueue queue_;
  Owned<VkSemaphore> semaphore_;  // Counts the batches that have completed.

  std::mutex mutex_;  // Guards the rest. Nobody waits for the device while holding it.
  bool is_shared_;
  std::unique_ptr<Batch> open_;
  std::deque<std::unique_ptr<Batch>> running_;
  std::vector<std::unique_ptr<Batch>> spare_;
  Work last_work_ = kAnyWork;              // Of the last batch that was submitted.
  std::uint64_t commands_since_idle_ = 0;  // Those that were submitted.
  Serial submitted_ = 0;
  Serial collected_ = 0;
  std::map<Serial, Error> failures_;  // Of kernels, and of batches that were dropped.
  std::optional<Error> breakage_;
  bool is_closing_ = false;
  bool is_submitter_asleep_ = false;
  std::condition_variable batch_opened_;
  std::thread submitter_;  // Started when a batch is first left open.
};

}  // namespace gantry::vulkan
