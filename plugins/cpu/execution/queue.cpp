#include "execution/queue.hpp"

namespace gantry::cpu {

void Queue::submit(std::span<const gantry_command> commands) {
  for (const gantry_command& command : commands) {
    make_task(line_.vacancy(), command, capacity_);
    scheduler_.submit(line_);
  }
}

std::unique_ptr<Mark> Queue::mark(bool timed) {
  std::shared_ptr<Clock::time_point> time;
  if (timed) {
    time = std::make_shared<Clock::time_point>(Clock::now());
    if (!scheduler_.is_idle(line_)) add(TimestampTask{time});
  }
  return std::make_unique<Mark>(Mark{scheduler_, line_, scheduler_.end_of(line_), time});
}

}  // namespace gantry::cpu
