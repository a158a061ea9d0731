// Which queued work still needs an object. A launch notes its step's number in each object that it
// uses, and holds no reference; the object is destroyed once the queues have passed those numbers.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "fork_safe_mutex.hpp"

namespace gantry::core {

class Queue;

// Steps of a queue are numbered from 1.
using Serial = std::uint64_t;

struct Use {
  std::shared_ptr<Queue> queue;
  Serial serial = 0;
};

class Usage {
 public:
  // The caller holds the queue's lock.
  void note(Queue& queue, Serial serial) {
    if (usual_queue_.load(std::memory_order_relaxed) == &queue) {
      usual_serial_.store(serial, std::memory_order_relaxed);
    } else {
      note_other(queue, serial);
    }
  }

  // The last use on each queue. Some may have completed.
  std::vector<Use> uses() const;
  Serial last_on(const Queue& queue) const;
  // Whether every use is known to have completed, on all queues but `ignored`.
  bool is_idle(const Queue* ignored = nullptr) const {
    return usual_queue_.load(std::memory_order_relaxed) == nullptr || all_completed(ignored);
  }
  // Waits for every use, and throws if one may have failed.
  void wait() const;
  // Only while no other thread can see the object.
  void clear();

 private:
  void note_other(Queue& queue, Serial serial);
  bool all_completed(const Queue* ignored) const;

  // Most objects meet one queue only, and it gets by without the lock.
  std::atomic<Queue*> usual_queue_ = nullptr;
  std::atomic<Serial> usual_serial_ = 0;
  mutable ForkSafeMutex mutex_;
  std::shared_ptr<Queue> usual_owner_;
  std::vector<Use> others_;
};

// Something of a backend's that queued work can use.
struct Resource {
  virtual ~Resource() = default;

  Usage usage;
  Resource* next_buried = nullptr;  // The graveyard's list, which thus needs no memory.
};

}  // namespace gantry::core
