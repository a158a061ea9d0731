// A lock for sections of a few dozen instructions. Taking and leaving it costs one atomic
// instruction, where std::mutex costs two and two calls.
#pragma once

#include <atomic>
#include <chrono>
#include <thread>

namespace gantry::support {

class SpinLock {
 public:
  void lock() noexcept {
    while (is_held_.exchange(true, std::memory_order_acquire)) wait_until_free();
  }
  bool try_lock() noexcept { return !is_held_.exchange(true, std::memory_order_acquire); }
  void unlock() noexcept { is_held_.store(false, std::memory_order_release); }

 private:
  // It ends up sleeping, since a yield does not let a holder of lower priority run.
  [[gnu::noinline]] void wait_until_free() const noexcept {
    constexpr unsigned kSpinsPerRound = 256;
    constexpr unsigned kRoundsThatYield = 16;
    for (unsigned spins = 1; is_held_.load(std::memory_order_relaxed); ++spins) {
      if (spins % kSpinsPerRound != 0) {
#ifdef __x86_64__
        __builtin_ia32_pause();
#endif
      } else if (spins <= kRoundsThatYield * kSpinsPerRound) {
        std::this_thread::yield();
      } else {
        std::this_thread::sleep_for(std::chrono::microseconds(20));
      }
    }
  }

  std::atomic<bool> is_held_ = false;
};

}  // namespace gantry::support
