// Groups the buffers of a graph's work into memories, no two of which overlap.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "gantry/plugin/fusion.h"
#include "graph/work.hpp"
#include "memory/temporary.hpp"

namespace gantry::core {

// A byte's address if it is known, and else its block and offset.
struct Place {
  auto operator<=>(const Place&) const = default;

  std::uintptr_t block = 0;
  std::uint64_t offset = 0;
};

struct Memory {
  Place start{};
  std::uint64_t size = 0;
  Temporary* temporary = nullptr;
  gantry_lifetime lifetime = GANTRY_LIFETIME_OUTSIDE;
  bool is_written = false;
  // It stands for memory that the host has lent or has handles of, whose parts may overlap in ways
  // that nobody can see. Offsets within it mean nothing.
  bool is_uncertain = false;
  std::vector<Argument*> arguments{};
};

class Memories {
 public:
  Memories() = default;
  // Gives each buffer among the arguments, which have no plan yet, its memory and offset.
  explicit Memories(std::span<const Work> work);

  std::span<Memory> all() { return memories_; }
  std::span<const Memory> all() const { return memories_; }
  // Null if the argument is not a buffer, or is an empty one.
  const Memory* of(const Argument& argument) const {
    return argument.planned.memory >= 0 ? &memories_[argument.planned.memory] : nullptr;
  }
  // Whether `work` writes all of the operand, and reads none of it first.
  bool overwrites(const Work& work, const Work::Operand& operand) const;

  // Takes note that some arguments are now other buffers of the same shapes. If they no longer
  // overlap as they did, returns false, and is of no further use.
  bool follow(std::span<Argument* const> changed);

 private:
  void group();
  void shorten_overwritten(std::span<const Work> work);
  void note_block(const Block& block);
  bool move(std::int32_t memory);
  bool regroup();

  std::vector<Argument*> arguments_;  // In the order of their first use, as are the memories.
  std::vector<Memory> memories_;
  std::map<Place, std::int32_t> by_start_;
  bool has_wrapped_ = false;
  bool has_unknown_address_ = false;
};

}  // namespace gantry::core
