#include "graph/placement.hpp"

#include <algorithm>
#include <map>

namespace gantry::core {
namespace {

constexpr std::size_t kNoSlab = SIZE_MAX;

// Allocations that serve one temporary at a time. Their sizes grow until all have been served.
class Slabs {
 public:
  // The smallest that is free and fits, or else the largest that is free.
  std::size_t take(std::uint64_t size) {
    if (free_.empty()) {
      sizes.push_back(size);
      return sizes.size() - 1;
    }
    auto best = free_.lower_bound(size);
    if (best == free_.end()) --best;
    const std::size_t slab = free_.extract(best).mapped();
    sizes[slab] = std::max(sizes[slab], size);
    return slab;
  }
  void give_back(std::size_t slab) { free_.emplace(sizes[slab], slab); }

  std::vector<std::uint64_t> sizes;

 private:
  std::multimap<std::uint64_t, std::size_t> free_;
};

bool is_shared(const Memory& memory) {
  return memory.lifetime == GANTRY_LIFETIME_REPLAY && !memory.temporary->own;
}

// For each memory, how many operands name it.
std::vector<std::size_t> count_uses(const Memories& memories, std::span<const Work> work) {
  std::vector<std::size_t> uses(memories.all().size());
  for (const Work& one : work) {
    for (const Work::Operand& operand : one.operands) {
      if (operand.argument->planned.memory >= 0) ++uses[operand.argument->planned.memory];
    }
  }
  return uses;
}

// For each memory, its slab.
std::vector<std::size_t> share_out(const Memories& memories, std::span<const Work> work,
                                   Slabs& slabs) {
  std::vector<std::size_t> uses_left = count_uses(memories, work);
  std::vector<std::size_t> slab_of(uses_left.size(), kNoSlab);
  for (const Work& one : work) {
    for (const Work::Operand& operand : one.operands) {
      const Memory* memory = memories.of(*operand.argument);
      if (memory == nullptr || !is_shared(*memory)) continue;
      std::size_t& slab = slab_of[operand.argument->planned.memory];
      if (slab == kNoSlab) slab = slabs.take(memory->size);
    }
    for (const Work::Operand& operand : one.operands) {
      const std::int32_t memory = operand.argument->planned.memory;
      if (memory >= 0 && --uses_left[memory] == 0 && slab_of[memory] != kNoSlab) {
        slabs.give_back(slab_of[memory]);
      }
    }
  }
  return slab_of;
}

}  // namespace

Placement::Placement(Device& device, const Memories& memories, std::span<const Work> work) {
  const auto allocate = [&](std::uint64_t size) {
    return Ref<Buffer>::make(device, GANTRY_MEMORY_DEVICE, GANTRY_DTYPE_NONE, size);
  };
  Slabs slabs;
  const std::vector<std::size_t> slab_of = share_out(memories, work, slabs);
  std::vector<Ref<Buffer>> shared;
  for (const std::uint64_t size : slabs.sizes) {
    shared.push_back(allocate(size));
    bytes_ += size;
  }

  const std::vector<std::size_t> uses = count_uses(memories, work);
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const Memory& memory = memories.all()[i];
    if (memory.temporary == nullptr || uses[i] == 0) continue;
    Ref<Buffer>& home = is_shared(memory) ? shared[slab_of[i]] : memory.temporary->own;
    if (!is_shared(memory)) {
      if (!home) home = allocate(memory.size);
      bytes_ += memory.size;
      unseen_.push_back({memory.temporary, memory.is_written});
    }
    for (Argument* argument : memory.arguments) {
      const Buffer& buffer = *argument->value.buffer;
      argument->planned.placed =
          Ref<Buffer>::make(*home, buffer.dtype(), argument->planned.offset, buffer.bytes());
    }
  }
}

void Placement::initialize(Stream& stream) {
  for (; !unseen_.empty(); unseen_.pop_back()) {
    Temporary& temporary = *unseen_.back().temporary;
    if (!temporary.is_filled) {
      stream.fill(*temporary.own, {.kind = GANTRY_ARGUMENT_BYTES,
                                   .size = temporary.initial->pattern_size,
                                   .data = temporary.initial->pattern});
    }
    temporary.is_filled = true;
    temporary.is_written |= unseen_.back().is_written;
  }
}

}  // namespace gantry::core
