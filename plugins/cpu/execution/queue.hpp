// Turns commands into tasks for the scheduler.
#pragma once

#include <memory>
#include <span>

#include "execution/scheduler.hpp"

namespace gantry::cpu {

struct Mark {
  bool reached(bool wait) const { return scheduler.check(line, ticket, wait); }
  double seconds_since(const Mark& start) const {
    return std::chrono::duration<double>{*time - *start.time}.count();
  }

  Scheduler& scheduler;
  TaskLine& line;
  Scheduler::Ticket ticket;
  std::shared_ptr<Clock::time_point> time;  // Null unless timed.
};

class Queue {
 public:
  Queue(Scheduler& scheduler, const Capacity& capacity)
      : scheduler_(scheduler), capacity_(capacity), line_(scheduler.add_line()) {}
  ~Queue() { scheduler_.remove_line(line_); }
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  void submit(std::span<const gantry_command> commands);
  void finish() { scheduler_.finish(line_); }
  std::unique_ptr<Mark> mark(bool timed);

  void launch(const gantry_launch_command& launch) {
    const gantry_command command{.kind = GANTRY_COMMAND_LAUNCH, .launch = &launch};
    submit(std::span(&command, 1));
  }
  void add(Task&& task) {
    line_.vacancy() = std::move(task);
    scheduler_.submit(line_);
  }

 private:
  Scheduler& scheduler_;
  Capacity capacity_;
  TaskLine& line_;
};

}  // namespace gantry::cpu
