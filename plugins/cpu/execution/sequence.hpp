// A sequence is its commands' tasks, made once. A replay hands them over, with neighbours
// that are too short to share out as one task.
#pragma once

#include <span>
#include <vector>

#include "execution/queue.hpp"
#include "gantry/sdk/parts.hpp"

namespace gantry::cpu {

class Sequence {
 public:
  Sequence(std::span<const gantry_command> commands, const Capacity& capacity);

  void replay(Queue& queue, const sdk::Replay& now);

 private:
  std::shared_ptr<const TaskList> make_part(std::span<const gantry_command> commands) const;
  void add_tasks(const std::shared_ptr<const TaskList>& part);

  Capacity capacity_;
  sdk::Parts<const TaskList, 32> parts_;
  std::vector<Task> outgoing_;
};

}  // namespace gantry::cpu
