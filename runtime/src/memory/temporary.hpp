// The block behind a graph's temporary. It has no memory, and only stands for what the graph finds.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "memory/buffer.hpp"

namespace gantry::core {

// Its graph's lock guards what changes.
struct Temporary final : Block {
  // `owner` tells graphs apart, even after one has gone.
  static Ref<Buffer> make(Device& device, std::shared_ptr<const void> owner, std::string name,
                          gantry_dtype dtype, std::uint64_t count);
  // Null if the block is null or an ordinary one.
  static Temporary* of(Block* block) {
    return block != nullptr && block->is_temporary ? static_cast<Temporary*>(block) : nullptr;
  }

  std::shared_ptr<const void> owner;
  std::string name;
  std::optional<gantry_fill_command> initial;  // Only its pattern counts.
  Ref<Buffer> own;                             // From when a plan first had to keep its contents.
  bool is_filled = false;                      // `own` has been given the initial value.
  bool is_written = false;                     // A replay may have changed it since.
};

}  // namespace gantry::core
