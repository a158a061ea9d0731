// A counter that threads wait on. Ringing it costs no system call unless a thread is asleep.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

namespace gantry::cpu {

// Read `rings`, look for work, then wait with what was read: no ring in between is missed.
class alignas(64) Bell {
 public:
  std::uint32_t rings() const { return rings_.load(); }
  void ring();

  // Each returns once the count differs from `seen`, and may return sooner.
  void spin_then_sleep(std::uint32_t seen);
  void sleep(std::uint32_t seen) { sleep(seen, nullptr); }
  void sleep_for(std::uint32_t seen, std::chrono::microseconds at_most);

 private:
  void wake_two();
  void sleep(std::uint32_t seen, const timespec* timeout);

  std::atomic<std::uint32_t> rings_{0};
  std::atomic<std::uint32_t> sleepers_{0};
};

}  // namespace gantry::cpu
