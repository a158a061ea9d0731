#include "graph/memories.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

namespace gantry::core {
namespace {

Place start_of(const Argument& argument) {
  const Buffer& buffer = *argument.value.buffer;
  if (buffer.block()->address != 0) return {0, buffer.address()};
  return {reinterpret_cast<std::uintptr_t>(buffer.block()), buffer.region().offset};
}

bool is_shared_with_host(const Argument* argument) {
  const Block& block = *argument->value.block();
  return block.is_wrapped || block.is_exported;
}

// Whether two of the blocks overlap "perhaps", and anything that they could stand for is written.
bool has_hidden_overlap(std::span<Argument* const> arguments) {
  // Blocks of one sort are alike to `overlap`, so two of each stand for all.
  std::map<std::pair<bool, bool>, std::set<const Block*>> sorts;
  bool is_written = false;
  for (const Argument* argument : arguments) {
    if (!is_shared_with_host(argument)) continue;
    const Block* block = argument->value.block();
    auto& sort = sorts[{block->is_wrapped, block->address != 0}];
    if (sort.size() < 2) sort.insert(block);
    is_written |= argument->planned.is_written;
  }
  std::vector<const Block*> blocks;
  for (const auto& [key, sort] : sorts) blocks.insert(blocks.end(), sort.begin(), sort.end());
  return is_written && std::ranges::any_of(blocks, [&](const Block* a) {
           return std::ranges::any_of(
               blocks, [&](const Block* b) { return overlap(*a, {}, *b, {}) == Overlap::Perhaps; });
         });
}

// Sweeps over the arguments by address. A temporary is one memory, however its views lie.
std::vector<Memory> overlapping_runs(std::vector<Argument*> arguments) {
  std::ranges::sort(arguments, {}, [](const Argument* argument) { return start_of(*argument); });
  std::vector<Memory> runs;
  for (Argument* argument : arguments) {
    const Place start = start_of(*argument);
    if (runs.empty() || runs.back().start.block != start.block ||
        start.offset - runs.back().start.offset >= runs.back().size) {
      Temporary* const temporary = Temporary::of(argument->value.block());
      runs.push_back(temporary != nullptr ? Memory{{start.block, 0}, temporary->size, temporary}
                                          : Memory{start});
    }
    Memory& run = runs.back();
    argument->planned.offset = start.offset - run.start.offset;
    run.size = std::max(run.size, argument->planned.offset + argument->value.size());
    run.arguments.push_back(argument);
  }
  return runs;
}

void merge_shared_with_host(std::vector<Memory>& runs) {
  Memory merged{.is_uncertain = true};
  std::erase_if(runs, [&](const Memory& run) {
    if (std::ranges::none_of(run.arguments, is_shared_with_host)) return false;
    merged.size = std::max(merged.size, run.size);
    merged.arguments.insert(merged.arguments.end(), run.arguments.begin(), run.arguments.end());
    return true;
  });
  for (Argument* argument : merged.arguments) argument->planned.offset = 0;
  runs.push_back(std::move(merged));
}

}  // namespace

Memories::Memories(std::span<const Work> work) {
  for (const Work& one : work) {
    for (const auto& [argument, access, is_overwritten] : one.operands) {
      if (argument->value.block() == nullptr) continue;
      if (std::exchange(argument->planned.memory, 0) < 0) arguments_.push_back(argument);
      argument->planned.is_written |= (access & GANTRY_ACCESS_WRITE) != 0;
    }
  }
  group();
  shorten_overwritten(work);
}

void Memories::group() {
  std::vector<Memory> runs = overlapping_runs(arguments_);
  if (has_hidden_overlap(arguments_)) merge_shared_with_host(runs);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    for (Argument* argument : runs[i].arguments) argument->planned.memory = i;
  }

  // Numbers must not depend on addresses.
  std::vector<std::int32_t> numbers(runs.size(), -1);
  memories_.clear();
  by_start_.clear();
  has_wrapped_ = has_unknown_address_ = false;
  for (Argument* argument : arguments_) {
    std::int32_t& number = numbers[argument->planned.memory];
    if (number < 0) {
      number = static_cast<std::int32_t>(memories_.size());
      Memory& memory = memories_.emplace_back(std::move(runs[argument->planned.memory]));
      by_start_.emplace(memory.start, number);
      if (memory.temporary != nullptr) {
        memory.lifetime =
            memory.temporary->initial ? GANTRY_LIFETIME_GRAPH : GANTRY_LIFETIME_REPLAY;
      }
    }
    argument->planned.memory = number;
    memories_[number].is_written |= argument->planned.is_written;
    note_block(*argument->value.block());
  }
}

void Memories::note_block(const Block& block) {
  has_wrapped_ |= block.is_wrapped;
  has_unknown_address_ |= block.address == 0 && !block.is_temporary;
}

bool Memories::overwrites(const Work& work, const Work::Operand& operand) const {
  const Argument& written = *operand.argument;
  const auto reads_it = [&](const Work::Operand& other) {
    const Argument& read = *other.argument;
    return (other.access & GANTRY_ACCESS_READ) != 0 &&
           read.planned.memory == written.planned.memory &&
           read.planned.offset < written.planned.offset + written.value.size() &&
           written.planned.offset < read.planned.offset + read.value.size();
  };
  return operand.is_overwritten && of(written) != nullptr && !of(written)->is_uncertain &&
         std::ranges::none_of(work.operands, reads_it);
}

void Memories::shorten_overwritten(std::span<const Work> work) {
  std::vector<bool> is_used(memories_.size());
  for (const Work& one : work) {
    for (const Work::Operand& operand : one.operands) {
      const std::int32_t number = operand.argument->planned.memory;
      if (number < 0 || is_used[number]) continue;
      Memory& memory = memories_[number];
      if (memory.temporary != nullptr && !memory.temporary->own &&
          operand.argument->value.size() == memory.size && overwrites(one, operand)) {
        memory.lifetime = GANTRY_LIFETIME_REPLAY;
      }
    }
    for (const Work::Operand& operand : one.operands) {
      if (operand.argument->planned.memory >= 0) is_used[operand.argument->planned.memory] = true;
    }
  }
}

bool Memories::follow(std::span<Argument* const> changed) {
  std::vector<std::int32_t> moved;
  for (const Argument* argument : changed) {
    if (argument->planned.memory < 0) continue;
    note_block(*argument->value.block());
    moved.push_back(argument->planned.memory);
  }
  if (moved.empty()) return true;
  if (has_wrapped_ && has_unknown_address_) return regroup();
  std::ranges::sort(moved);
  moved.erase(std::unique(moved.begin(), moved.end()), moved.end());
  for (const std::int32_t memory : moved) by_start_.erase(memories_[memory].start);
  return std::ranges::all_of(moved, [this](std::int32_t memory) { return move(memory); });
}

// Whether all of its arguments have moved together, to a place that no other memory takes.
bool Memories::move(std::int32_t memory) {
  const auto base_of = [](const Argument* argument) {
    const Place start = start_of(*argument);
    return Place{start.block, start.offset - argument->planned.offset};
  };
  Memory& moved = memories_[memory];
  moved.start = base_of(moved.arguments.front());
  const auto is_with_it = [&](const Argument* other) { return base_of(other) == moved.start; };
  if (!std::ranges::all_of(moved.arguments, is_with_it)) return false;

  const auto reaches = [&](auto first, auto second) {
    return first->first.block == second->first.block &&
           second->first.offset - first->first.offset < memories_[first->second].size;
  };
  const auto [entry, is_new] = by_start_.emplace(moved.start, memory);
  return is_new && (entry == by_start_.begin() || !reaches(std::prev(entry), entry)) &&
         (std::next(entry) == by_start_.end() || !reaches(entry, std::next(entry)));
}

bool Memories::regroup() {
  const auto positions = [this] {
    std::vector<std::tuple<std::int32_t, std::uint64_t, bool>> all;
    all.reserve(arguments_.size());
    for (const Argument* argument : arguments_) {
      all.emplace_back(argument->planned.memory, argument->planned.offset,
                       of(*argument)->is_uncertain);
    }
    return all;
  };
  const auto before = positions();
  group();
  return positions() == before;
}

}  // namespace gantry::core
