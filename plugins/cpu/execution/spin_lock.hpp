// A lock for a few dozen instructions, where sleeping would cost more than a small launch does.
#pragma once

#include <xmmintrin.h>

#include <atomic>
#include <thread>

namespace gantry::cpu {

class SpinLock {
 public:
  void lock() {
    constexpr int kSpinsBeforeYielding = 256;
    for (int spins = 0; held_.exchange(true, std::memory_order_acquire);) {
      while (held_.load(std::memory_order_relaxed)) {
        if (++spins % kSpinsBeforeYielding == 0) std::this_thread::yield();
        _mm_pause();
      }
    }
  }

  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> held_{false};
};

}  // namespace gantry::cpu
