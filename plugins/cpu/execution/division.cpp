#include "execution/division.hpp"

namespace gantry::cpu {

void Division::open(std::uint64_t unit_count, float nanoseconds_per_unit, unsigned share_count) {
  // Enough pieces to even out uneven work, but none so short that taking it shows.
  constexpr std::uint64_t kPiecesPerShare = 32;
  constexpr float kShortestPieceNanoseconds = 2000;
  share_count_ = share_count;
  const std::uint64_t share = divide_up(unit_count, share_count);
  const float shortest = kShortestPieceNanoseconds / std::max(nanoseconds_per_unit, 0.1F);
  piece_ = std::max(divide_up(share, kPiecesPerShare), static_cast<std::uint64_t>(shortest));
  // The guess at the pace may be far out, and other threads must then find something to take.
  piece_ = std::min(piece_, divide_up(unit_count, std::min<std::size_t>(shares_.size(), 8)));
  for (unsigned i = 0; i < share_count; ++i) {
    shares_[i].next.store(i * share, std::memory_order_relaxed);
    shares_[i].end = std::min((i + 1) * share, unit_count);
  }
  inside_.store(kClosed, std::memory_order_relaxed);
  entries_.store(0, std::memory_order_release);
}

bool Division::leave() {
  const std::int64_t entered = is_open() ? entries_.exchange(kClosed) : kClosed;
  const std::int64_t change = std::min(entered, kClosed) - kClosed - 1;
  return inside_.fetch_add(change, std::memory_order_acq_rel) + change == 0;
}

}  // namespace gantry::cpu
