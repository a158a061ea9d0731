#include "execution/bell.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <climits>

namespace gantry::cpu {

void Bell::ring() {
  ++rings_;
  if (sleepers_.load() != 0) syscall(SYS_futex, &rings_, FUTEX_WAKE_PRIVATE, INT_MAX);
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
}

}  // namespace gantry::cpu
