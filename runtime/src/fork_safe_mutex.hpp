// A mutex that a forked child finds free, whichever of the parent's threads held it. It suits data
// that is whole at any moment, or that changes only under a lock which a fork waits for.
#pragma once

#include <atomic>
#include <cstdint>

namespace gantry::core {

class ForkSafeMutex {
 public:
  void lock() noexcept {
    const std::uint32_t own = generation.load(std::memory_order_relaxed);
    while (held_in_.exchange(own) == own) held_in_.wait(own);
  }
  void unlock() noexcept {
    held_in_ = 0;
    held_in_.notify_one();
  }

  // In a forked child, before any other thread runs.
  static void free_all() noexcept { ++generation; }

 private:
  static inline std::atomic<std::uint32_t> generation = 1;  // One more than the parent process's.
  std::atomic<std::uint32_t> held_in_ = 0;                  // The holder's generation.
};

}  // namespace gantry::core
