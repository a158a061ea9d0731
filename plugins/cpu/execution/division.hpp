// Divides one task's units among threads, which come and go without a lock.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "execution/task.hpp"

namespace gantry::cpu {

// Each seat has a share of its own, the same from launch to launch so that its data stays in its
// cache. When that is done it takes from the others.
class Division {
 public:
  explicit Division(unsigned seats) : shares_(seats) {}

  // Every thread that entered for the task before must have left.
  void open(std::uint64_t unit_count, float nanoseconds_per_unit, unsigned share_count);
  // Whether there may be units left to take.
  bool is_open() const { return entries_.load(std::memory_order_relaxed) < kClosed; }

  // A thread that gets in calls `take_all` and then `leave`.
  bool enter() { return entries_.fetch_add(1, std::memory_order_acquire) < kClosed; }

  // Calls `run` on pieces until no unit is left to take.
  template <typename Run>
  void take_all(unsigned seat, Run&& run) {
    for (unsigned visited = 0; visited < share_count_ && (visited == 0 || is_open()); ++visited) {
      Share& share = shares_[(seat + visited) % share_count_];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const std::uint64_t begin = share.next.fetch_add(piece_, std::memory_order_relaxed);
        if (begin < share.end) run(Units{begin, std::min(begin + piece_, share.end)});
      }
    }
  }

  // The first to leave closes the division. True for the last, who sees all the others' writes.
  bool leave();

 private:
  static constexpr std::int64_t kClosed = std::int64_t{1} << 32;

  struct alignas(64) Share {
    std::atomic<std::uint64_t> next;
    std::uint64_t end;
  };

  std::vector<Share> shares_;
  unsigned share_count_ = 0;
  std::uint64_t piece_ = 1;
  // How many have entered; kClosed or more once closed.
  alignas(64) std::atomic<std::int64_t> entries_{kClosed};
  // How many have yet to leave. Until the division closes, kClosed stands for the entries.
  alignas(64) std::atomic<std::int64_t> inside_{0};
};

}  // namespace gantry::cpu
