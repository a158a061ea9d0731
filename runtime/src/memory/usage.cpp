#include "memory/usage.hpp"

#include <algorithm>
#include <mutex>

#include "stream/queue.hpp"

namespace gantry::core {
namespace {

const Queue* queue_of(const Use& use) { return use.queue.get(); }

}  // namespace

void Usage::note_other(Queue& queue, Serial serial) {
  const std::lock_guard lock(mutex_);
  std::erase_if(others_, [](const Use& use) { return use.queue->is_closed(); });
  if (const auto known = std::ranges::find(others_, &queue, queue_of); known != others_.end()) {
    known->serial = serial;
  } else if (usual_owner_ && !usual_owner_->is_closed()) {
    others_.push_back({queue.shared_from_this(), serial});
  } else {
    usual_serial_.store(serial, std::memory_order_relaxed);
    usual_queue_.store(&queue, std::memory_order_relaxed);
    usual_owner_ = queue.shared_from_this();
  }
}

std::vector<Use> Usage::uses() const {
  const std::lock_guard lock(mutex_);
  std::vector<Use> all = others_;
  if (usual_owner_) all.push_back({usual_owner_, usual_serial_.load(std::memory_order_relaxed)});
  return all;
}

Serial Usage::last_on(const Queue& queue) const {
  const std::lock_guard lock(mutex_);
  if (usual_owner_.get() == &queue) return usual_serial_.load(std::memory_order_relaxed);
  const auto use = std::ranges::find(others_, &queue, queue_of);
  return use != others_.end() ? use->serial : 0;
}

bool Usage::all_completed(const Queue* ignored) const {
  const auto is_over = [&](const Queue& queue, Serial serial) {
    return &queue == ignored || queue.has_completed(serial);
  };
  const std::lock_guard lock(mutex_);
  return is_over(*usual_owner_, usual_serial_.load(std::memory_order_relaxed)) &&
         std::ranges::all_of(others_,
                             [&](const Use& use) { return is_over(*use.queue, use.serial); });
}

void Usage::wait() const {
  for (const Use& use : uses()) use.queue->wait_until(use.serial);
}

void Usage::clear() {
  usual_queue_.store(nullptr, std::memory_order_relaxed);
  usual_owner_.reset();
  others_.clear();
}

}  // namespace gantry::core
