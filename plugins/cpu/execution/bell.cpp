#include "execution/bell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xmmintrin.h>

namespace gantry::cpu {

void Bell::ring() {
  ++rings_;
  wake_two();
}

// Waking costs microseconds for each thread, so those that wake share it: each wakes two more.
void Bell::wake_two() {
  if (sleepers_.load() != 0) syscall(SYS_futex, &rings_, FUTEX_WAKE_PRIVATE, 2);
}

void Bell::spin_then_sleep(std::uint32_t seen) {
  constexpr std::chrono::microseconds kSpin{100};
  const auto deadline = std::chrono::steady_clock::now() + kSpin;
  while (rings() == seen) {
    if (std::chrono::steady_clock::now() >= deadline) return sleep(seen);
    _mm_pause();
  }
}

void Bell::sleep_for(std::uint32_t seen, std::chrono::microseconds at_most) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(at_most);
  const timespec timeout{seconds.count(), std::chrono::nanoseconds{at_most - seconds}.count()};
  sleep(seen, &timeout);
}

void Bell::sleep(std::uint32_t seen, const timespec* timeout) {
  ++sleepers_;
  syscall(SYS_futex, &rings_, FUTEX_WAIT_PRIVATE, seen, timeout);
  --sleepers_;
  if (rings() != seen) wake_two();
}

}  // namespace gantry::cpu
