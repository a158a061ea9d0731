// A run of plain work, bound to its arguments once, which is queued as one step.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "graph/sequence.hpp"
#include "graph/work.hpp"

namespace gantry::core {

class Segment {
 public:
  // It keeps pointing at `work`.
  Segment(Device& device, std::span<const Work> work);

  // Binds one of them to its present arguments.
  void rebind(std::uint32_t index);
  void queue_on(Stream& stream);

 private:
  Sequence::Command bind(std::uint32_t index);
  void set_blocks(std::uint32_t index);
  void list_resources();

  std::span<const Work> work_;
  std::shared_ptr<Sequence> sequence_;
  std::map<std::uint32_t, Sequence::Command> changed_;  // Since the last replay.
  std::uint64_t replays_ = 0;

  // A replay notes its use once in each resource, however many commands name it.
  std::vector<std::vector<Block*>> blocks_of_;  // By command and operand. They may be gone.
  std::unordered_map<Block*, std::uint32_t> block_counts_;
  std::vector<Resource*> resources_;  // The modules and the sequence, and then the blocks.
  std::size_t first_block_ = 0;
  bool have_blocks_changed_ = true;
};

}  // namespace gantry::core
