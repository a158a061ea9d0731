// A lock for sections of a few dozen instructions. Taking and leaving it costs one atomic
// instruction, where std::mutex costs two and two calls.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace gantry::core {

class SpinLock {
 public:
  void lock() noexcept {
    while (is_held_.exchange(true, std::memory_order_acquire)) wait_until_free();
  }
  void unlock() noexcept { is_held_.store(false, std::memory_order_release); }

 private:
  // It ends up sleeping, since a yield does not let a holder of lower priority run.
  void wait_until_free() const noexcept {
    constexpr int kYields = 16;
    for (int tries = 0; is_held_.load(std::memory_order_relaxed); ++tries) {
      if (tries < kYields) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(20));
      }
    }
  }

  std::atomic<bool> is_held_ = false;
};

}  // namespace gantry::core
