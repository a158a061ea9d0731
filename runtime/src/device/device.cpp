#include "device/device.hpp"

#include <utility>

#include "device/process.hpp"
#include "operation/plan_cache.hpp"
#include "registry/call.hpp"
#include "stream/command.hpp"
#include "stream/staging.hpp"

namespace gantry::core {

Device::Device(std::shared_ptr<const Setup> setup, Candidate identity, BackendHandle handle,
               const gantry_native_handles* host_queue)
    : setup_(std::move(setup)),
      driver_(setup_->journal(), std::move(identity), std::move(handle)),
      pool_(driver_, setup_->settings().memory()),
      plans_(std::make_unique<PlanCache>(*this)),
      default_stream_(std::make_unique<Stream>(*this, host_queue, true)) {
  process::add(*this);
}

// The default stream's callbacks may still use the device, so it goes first.
Device::~Device() {
  default_stream_->queue().drain();
  process::remove(*this);
  default_stream_.reset();
  for (const Channel& channel : channels_) {
    if (channel.queue) channel.queue->close();
  }
  plans_.reset();
  graveyard_.sweep();
}

// One that may not be cleaned up stays on the process's list, where leak checkers find it.
void Device::dispose() noexcept {
  if (driver_.may_clean_up()) QueueOwner::dispose();
}

BackendHandle Device::create_backend_queue(const gantry_native_handles* host_queue) const {
  driver_.check_usable();
  void* handle = nullptr;
  if (host_queue == nullptr) {
    call_plugin(driver_.device().create_queue, driver_.handle(), &handle);
  } else if (driver_.interop().adopt_queue != nullptr) {
    call_plugin(driver_.interop().adopt_queue, driver_.handle(), *host_queue, &handle);
  } else {
    Driver::refuse_ability(driver_.backend(), "adopt a queue of the host's");
  }
  return {handle, driver_.queue().destroy};
}

std::shared_ptr<Queue> Device::open_queue(const gantry_native_handles* host_queue) {
  const auto role = host_queue != nullptr ? Queue::Role::Adopted : Queue::Role::Stream;
  auto queue =
      std::make_shared<Queue>(driver_, pool_, printer_, create_backend_queue(host_queue), role);
  const std::lock_guard lock(queues_mutex_);
  return queues_.emplace_back(std::move(queue));
}

void Device::close_queue(Queue& queue) noexcept {
  queue.close();
  {
    const std::lock_guard lock(queues_mutex_);
    std::erase_if(queues_, [&](const auto& open) { return open.get() == &queue; });
  }
  reclaim();
}

std::vector<std::shared_ptr<Queue>> Device::queues() const {
  const std::lock_guard lock(queues_mutex_);
  return queues_;
}

void Device::transfer_now(gantry_command_kind direction, const gantry_transfer_command& command) {
  driver_.check_usable();
  const bool is_upload = direction == GANTRY_COMMAND_UPLOAD;
  const bool is_staged = is_worth_staging(driver_, pool_, command);
  Channel& channel = channels_[!is_staged  ? kDirect
                               : is_upload ? kStagedUploads
                                           : kStagedDownloads];
  const std::lock_guard lock(channel.mutex);
  const Queue::Obstruction obstruction;
  if (!channel.queue) {
    channel.queue = std::make_shared<Queue>(driver_, pool_, printer_, create_backend_queue(nullptr),
                                            Queue::Role::Blocking);
  }
  if (is_staged && try_staged_transfer(*channel.queue, pool_, direction, command)) return;
  DeferredFailure failure;  // A part of it may have been queued, and uses the host's memory.
  failure.catch_from([&] { channel.queue->submit(command_of(direction, command), {}); });
  failure.catch_from([&] { channel.queue->wait(); });
  failure.rethrow();
}

void Device::synchronize() {
  DeferredFailure failure;
  for (const auto& queue : queues()) failure.catch_from([&] { queue->wait(); });
  reclaim();
  failure.rethrow();
}

void Device::reset() {
  driver_.check_usable();
  for (const auto& queue : queues()) attempt([&] { queue->wait(); });
  reclaim();
  plans_->clear();
  graveyard_.sweep();
  pool_.collect();
}

// A queue may release memory while it has its lock, so the queues come first.
void Device::before_fork() {
  queues_mutex_.lock();
  for (const auto& queue : queues_) queue->before_fork();
  plans_mutex_.lock();
  graveyard_.before_fork();
  pool_.before_fork();
}

void Device::after_fork_in_parent() {
  for (const auto& queue : queues_) queue->after_fork_in_parent();
  unlock_after_fork();
}

void Device::after_fork_in_child() {
  if (!driver_.has(GANTRY_TRAIT_SURVIVES_FORK)) driver_.lose_to_fork();
  for (Channel& channel : channels_) std::construct_at(&channel.mutex);
  for (const auto& queue : queues_) queue->after_fork_in_child();
  unlock_after_fork();
}

void Device::unlock_after_fork() {
  pool_.after_fork();
  graveyard_.after_fork();
  plans_mutex_.unlock();
  queues_mutex_.unlock();
}

}  // namespace gantry::core
