// Divides one task's units among threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <vector>

#include "execution/task.hpp"

namespace gantry::cpu {

// Each thread has a share of its own, the same from launch to launch so that its data stays in its
// cache. When that is done it takes from the others.
class Division {
 public:
  explicit Division(unsigned threads) : shares_(threads) {}

  // No thread may be taking units.
  void reset(std::uint64_t unit_count, float nanoseconds_per_unit) {
    // Enough pieces to even out uneven work, but none so short that taking it shows.
    constexpr std::uint64_t kPiecesPerShare = 32;
    constexpr float kShortestPieceNanoseconds = 2000;
    share_count_ = static_cast<unsigned>(std::min<std::uint64_t>(unit_count, shares_.size()));
    const std::uint64_t share = divide_rounding_up(unit_count, share_count_);
    const float shortest = kShortestPieceNanoseconds / std::max(nanoseconds_per_unit, 0.1F);
    piece_ =
        std::max(divide_rounding_up(share, kPiecesPerShare), static_cast<std::uint64_t>(shortest));
    for (unsigned i = 0; i < share_count_; ++i) {
      shares_[i].next.store(i * share, std::memory_order_relaxed);
      shares_[i].end = std::min((i + 1) * share, unit_count);
    }
  }

  // Calls `run` on pieces until no unit is left to take.
  template <typename Run>
  void take_all(unsigned thread, Run&& run) {
    for (unsigned visited = 0; visited < share_count_; ++visited) {
      Share& share = shares_[(thread + visited) % share_count_];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const std::uint64_t begin = share.next.fetch_add(piece_, std::memory_order_relaxed);
        if (begin < share.end) run(Units{begin, std::min(begin + piece_, share.end)});
      }
    }
  }

 private:
  struct alignas(64) Share {
    std::atomic<std::uint64_t> next;
    std::uint64_t end;
  };

  std::vector<Share> shares_;
  unsigned share_count_ = 0;
  std::uint64_t piece_ = 1;
};

}  // namespace gantry::cpu
