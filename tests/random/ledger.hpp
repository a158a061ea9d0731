// What the workers of a search share, in memory that outlives a crash.
#pragma once

#include <array>
#include <atomic>
#include <bitset>
#include <cstdint>
#include <optional>

#include "runner.hpp"

namespace gantry::random {

inline constexpr std::size_t kMaxRunners = 32;
inline constexpr std::size_t kMaxWorkers = 64;

// Where a worker is. Its successor takes the batch up again, without the runner that crashed.
struct Position {
  std::optional<std::uint64_t> batch;
  std::optional<std::size_t> runner;
  std::bitset<kMaxRunners> done;
};

struct Counts {
  std::array<char, 96> name;
  Role role;
  std::atomic<unsigned> agreed, disputed, miscompiled, differed, failed;
  std::atomic<double> cpu_seconds;
};

struct Ledger {
  std::atomic<std::uint64_t> next_batch;
  std::array<Position, kMaxWorkers> positions;
  std::array<Counts, kMaxRunners> counts;
};

}  // namespace gantry::random
