#include "device/timeline.hpp"

#include <pthread.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "gantry/support/retry.hpp"

namespace gantry::vulkan {
namespace {

// How long a batch that nobody waits for stays open.
constexpr std::chrono::microseconds kBatchDelay{100};
// How long a wait polls before it sleeps. A driver takes up to 0.4 ms to wake a thread.
constexpr std::chrono::milliseconds kPollingTime{15};
// So many small launches keep a GPU busy for several times what a submission takes.
constexpr std::uint64_t kSmallestBatch = 16;
constexpr std::size_t kMostSpareBatches = 16;

}  // namespace

Timeline::Timeline(const Context& context, Allocator& allocator, const LockedQueue& queue,
                   bool is_shared)
    : vk_(context), allocator_(allocator), queue_(queue), is_shared_(is_shared) {
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  semaphore_ = {vk_, vk_.vkCreateSemaphore,
                VkSemaphoreCreateInfo{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type},
                vk_.vkDestroySemaphore, "create a semaphore"};
}

// Batches are still running here only if the timeline has broken.
Timeline::~Timeline() {
  {
    const std::scoped_lock lock(mutex_);
    is_closing_ = true;
  }
  batch_opened_.notify_one();
  if (submitter_.joinable()) submitter_.join();
  if (!running_.empty()) wait_for(submitted_);
}

template <typename Step>
void Timeline::or_break(Step&& step) {
  if (breakage_) throw Error(*breakage_);
  try {
    step();
  } catch (const Error& error) {
    breakage_ = error;
    throw;
  }
}

Timeline::Serial Timeline::flush(std::shared_ptr<std::uint64_t> ticks) {
  const std::scoped_lock lock(mutex_);
  if (ticks) open_batch().read_clock(std::move(ticks));
  if (is_shared_) open_batch();  // An empty one follows what the host has submitted.
  if (open_ && !breakage_) submit();
  return submitted_;
}

const LockedQueue& Timeline::share() {
  const std::scoped_lock lock(mutex_);
  // What the host submits must find a barrier behind Gantry's work.
  if (!std::exchange(is_shared_, true) && submitted_ != 0) open_batch();
  if (open_) submit();
  return queue_;
}

void Timeline::finish() {
  Serial last = 0;
  try {
    last = flush();
  } catch (...) {
    std::unique_lock lock(mutex_);
    last = submitted_;
    lock.unlock();
    reached(last, /*wait=*/true);
    throw;
  }
  reached(last, /*wait=*/true);
  report_failure(last, /*forget=*/true);
}

bool Timeline::reached(Serial serial, bool wait) {
  const VkResult result = wait ? wait_for(serial) : VK_SUCCESS;
  const std::scoped_lock lock(mutex_);
  or_break([&] { check(result, "finish the queued work"); });
  collect();
  // On a lost device, a wait may succeed though the semaphore stands still.
  if (wait && collected_ < serial) {
    or_break([] { fail(VK_ERROR_DEVICE_LOST, "finish the queued work"); });
  }
  return collected_ >= serial;
}

void Timeline::report_failure(Serial serial, bool forget) {
  const std::scoped_lock lock(mutex_);
  const auto later = failures_.upper_bound(serial);
  if (later == failures_.begin()) return;
  const Error first = failures_.begin()->second;
  if (forget) failures_.erase(failures_.begin(), later);
  throw Error(first);
}

Batch& Timeline::open_batch() {
  if (breakage_) throw Error(*breakage_);
  if (open_) return *open_;
  if (spare_.empty()) collect();
  if (spare_.empty()) spare_.push_back(std::make_unique<Batch>(vk_, allocator_));
  spare_.back()->begin(is_shared_ ? kAnyWork : last_work_);
  open_ = std::move(spare_.back());
  spare_.pop_back();
  return *open_;
}

void Timeline::schedule() {
  const std::scoped_lock lock(mutex_);
  if (!open_) return;
  const std::uint64_t enough = std::max(kSmallestBatch, commands_since_idle_);
  if (running_.empty() || open_->command_count() >= enough) return submit();
  if (!submitter_.joinable()) submitter_ = std::thread([this] { submit_late_batches(); });
  if (std::exchange(is_submitter_asleep_, false)) batch_opened_.notify_one();
}

// A submission that fails for lack of memory changes nothing. So only its own commands are lost.
void Timeline::submit() {
  or_break([&] {
    if (running_.empty()) commands_since_idle_ = 0;
    commands_since_idle_ += open_->command_count();
    Batch& batch = *running_.emplace_back(std::move(open_));
    try {
      hand_to_queue(batch);
    } catch (const Error& error) {
      running_.pop_back();
      if (error.status() != GANTRY_ERROR_OUT_OF_MEMORY) throw;
      failures_.emplace(submitted_, error);
    }
  });
}

void Timeline::hand_to_queue(Batch& batch) {
  VkCommandBuffer commands = batch.end(is_shared_);
  VkSemaphore semaphore = semaphore_.get();
  const Serial serial = submitted_ + 1;
  const VkTimelineSemaphoreSubmitInfo values{
      .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
      .signalSemaphoreValueCount = 1,
      .pSignalSemaphoreValues = &serial};
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .pNext = &values,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &commands,
                          .signalSemaphoreCount = 1,
                          .pSignalSemaphores = &semaphore};
  const std::lock_guard turn(queue_);
  check(vk_.vkQueueSubmit(queue_.handle, 1, &info, VK_NULL_HANDLE), "submit work");
  submitted_ = serial;
  last_work_ = batch.last_work();
}

VkResult Timeline::read_counter(Serial& completed) const {
  return support::retry(
      [&] { return vk_.vkGetSemaphoreCounterValue(vk_.device(), semaphore_.get(), &completed); },
      lacks_memory);
}

VkResult Timeline::wait_for(Serial serial) const {
  VkSemaphore semaphore = semaphore_.get();
  // A software device needs the core.
  if (vk_.physical().properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) {
    const auto deadline = std::chrono::steady_clock::now() + kPollingTime;
    do {
      Serial completed = 0;
      const VkResult result = read_counter(completed);
      if (result != VK_SUCCESS || completed >= serial) return result;
      std::this_thread::yield();
    } while (std::chrono::steady_clock::now() < deadline);
  }
  const VkSemaphoreWaitInfo info{
      VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &serial};
  VkResult result = VK_TIMEOUT;
  while (result == VK_TIMEOUT) {  // A driver may shorten even this timeout.
    result = support::retry([&] { return vk_.vkWaitSemaphores(vk_.device(), &info, UINT64_MAX); },
                            lacks_memory);
  }
  return result;
}

// No work is reported complete before it is collected, so the kernels that it names still exist.
void Timeline::collect() {
  or_break([&] {
    if (running_.empty()) return;
    Serial completed = 0;
    check(read_counter(completed), "finish the queued work");
    while (collected_ < completed && !running_.empty()) {
      const std::optional<Error> error = running_.front()->collect();
      if (error) failures_.emplace(collected_ + 1, *error);
      if (spare_.size() < kMostSpareBatches) spare_.push_back(std::move(running_.front()));
      running_.pop_front();
      ++collected_;  // Last, so that a lack of memory above leaves the count in step.
    }
  });
}

void Timeline::submit_late_batches() {
  pthread_setname_np(pthread_self(), "gantry-vulkan");
  std::unique_lock lock(mutex_);
  while (!is_closing_ && !breakage_) {
    if (!open_) {
      is_submitter_asleep_ = true;
      batch_opened_.wait(lock);
      continue;
    }
    const Serial last = submitted_;
    batch_opened_.wait_for(lock, kBatchDelay, [this] { return is_closing_; });
    try {
      if (open_ && submitted_ == last && !is_closing_) submit();
    } catch (const std::exception&) {
      return;  // The next call reports it.
    }
  }
}

}  // namespace gantry::vulkan
