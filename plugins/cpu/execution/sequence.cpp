#include "execution/sequence.hpp"

#include <functional>

namespace gantry::cpu {

Sequence::Sequence(std::span<const gantry_command> commands, const Capacity& capacity)
    : capacity_(capacity), parts_(commands, std::bind_front(&Sequence::make_part, this)) {}

std::shared_ptr<const TaskList> Sequence::make_part(
    std::span<const gantry_command> commands) const {
  auto part = std::make_shared<TaskList>();
  part->tasks.resize(commands.size());
  for (std::size_t i = 0; i < commands.size(); ++i)
    make_task(part->tasks[i], commands[i], capacity_);
  return part;
}

void Sequence::replay(Queue& queue, const sdk::Replay& now) {
  outgoing_.clear();
  parts_.replay(now, std::bind_front(&Sequence::make_part, this),
                [this](const auto& part, auto /*commands*/) { add_tasks(part); });
  for (Task& task : outgoing_) queue.add(std::move(task));
}

void Sequence::add_tasks(const std::shared_ptr<const TaskList>& part) {
  SerialTask* open = nullptr;
  for (std::size_t i = 0; i < part->tasks.size(); ++i) {
    const Task& task = part->tasks[i];
    // A host's function may fail, and those after it must still run.
    const Forecast forecast = forecast_of(task);
    if (forecast.nanoseconds >= kBriefNanoseconds || std::holds_alternative<FunctionTask>(task)) {
      outgoing_.push_back(task);
      open = nullptr;
      continue;
    }
    if (open == nullptr) open = &std::get<SerialTask>(outgoing_.emplace_back(SerialTask{part, i}));
    ++open->count;
    open->nanoseconds += forecast.nanoseconds;
    open->is_sure &= forecast.is_sure;
  }
}

}  // namespace gantry::cpu
