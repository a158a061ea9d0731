// A sequence is a row of secondary command buffers, recorded once, which a replay only names.
//
// One that may be running cannot be changed. So a part with a changed command is dropped, and its
// commands are recorded at each replay as any others are, until they have stayed the same a while.
#pragma once

#include <memory>
#include <span>

#include "device/queue.hpp"
#include "gantry/sdk/parts.hpp"

namespace gantry::vulkan {

class Sequence {
 public:
  // Null if a part might need more descriptors than a recording has room for.
  static std::unique_ptr<Sequence> make(const Context& context, Allocator& allocator,
                                        std::span<const gantry_command> commands);

  Sequence(const Context& context, Allocator& allocator, std::span<const gantry_command> commands);

  void replay(Queue& queue, const sdk::Replay& now);

 private:
  struct Part {
    std::shared_ptr<Recording> recording;
    int quiet_replays = 0;
  };

  std::shared_ptr<Recording> record(std::span<const gantry_command> commands) const;

  const Context& context_;
  Allocator& allocator_;
  sdk::Parts<Part, Recording::kMostAtOnce> parts_;
};

}  // namespace gantry::vulkan
