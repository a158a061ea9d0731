// Runs the tasks of a device's queues on a fixed number of threads.
//
// With N threads there are N seats. Workers hold all but the first, which goes to a thread that is
// waiting for a result: a short task then runs where it was asked for, and wakes nobody. So that
// work also progresses when nobody waits, a stand-in looks in once a millisecond while the device
// is in use, and takes the first seat if it is free. While it sits there, the other lines' tasks go
// to workers.
//
// A task that is sure to be brief is not divided, unless a worker has to run it, and is seldom
// timed. Several in a row are taken together, where nobody can be waiting for a point between them.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <exception>
#include <mutex>
#include <vector>

#include "execution/bell.hpp"
#include "execution/division.hpp"
#include "execution/task_chain.hpp"
#include "execution/threads.hpp"
#include "gantry/support/spin_lock.hpp"

namespace gantry::cpu {

// One queue's tasks, which run in order. Only the scheduler looks inside.
class TaskLine {
 public:
  explicit TaskLine(unsigned threads) : division_(threads) {}

  // Where to make the task that is submitted next. Only one thread at a time may submit.
  Task& vacancy() { return tasks_.vacancy(); }

 private:
  friend class Scheduler;

  bool wants(unsigned seat) const { return seat < seats_wanted_ && division_.is_open(); }
  bool has_work() const { return has_brief_task_ || division_.is_open(); }

  TaskChain tasks_;
  std::uint64_t completed_ = 0;
  std::uint64_t last_marked_ = 0;  // The last ticket that `end_of` gave.
  bool has_brief_task_ = false;    // The first task is, and nobody has taken or divided it.
  // These three are about the first task. Workers read them without the scheduler's lock.
  const Task* first_ = nullptr;
  std::atomic<unsigned> seats_wanted_{0};
  Division division_;
  // The first failure that no call to `finish` has reported, and the ticket of its task.
  std::exception_ptr failure_;
  std::uint64_t failed_ticket_ = 0;
};

class Scheduler {
 public:
  // The number of a line's tasks up to some point.
  using Ticket = std::uint64_t;

  explicit Scheduler(unsigned threads);
  // Every line must be empty.
  ~Scheduler();

  unsigned thread_count() const { return static_cast<unsigned>(workspaces_.size()); }

  // A line's memory lasts as long as the scheduler, since a late worker may still look at it.
  TaskLine& add_line();
  void remove_line(TaskLine& line);

  // Adds the task in the line's vacancy. Waits only if the line is thousands of tasks long.
  void submit(TaskLine& line);
  Ticket end_of(TaskLine& line);
  bool is_idle(const TaskLine& line);
  // Whether the tasks up to `ticket` are complete, after waiting if asked. Throws if one failed.
  bool check(TaskLine& line, Ticket ticket, bool wait);
  // Waits for all of the line's tasks, and throws a failure among them once.
  void finish(TaskLine& line);

  // Waits until every line is empty, and keeps it so until resumed. A child then starts threads of
  // its own at its first task.
  void pause_for_fork();
  void resume_after_fork(bool in_child);

 private:
  using Lock = std::unique_lock<support::SpinLock>;

  void start_threads();
  void work_as_worker(unsigned seat);
  void work_as_stand_in();
  void seat_stand_in(TaskLine& line, Lock& lock);
  void work_until(TaskLine& line, Ticket ticket, Lock& lock);
  void await_progress(Lock& lock);
  void announce_progress();

  TaskLine* line_wanting(unsigned seat);
  void call_workers(TaskLine& line, unsigned seats);
  void take_first_seat(TaskLine& line, std::uint64_t most_tasks, Lock& lock);
  std::uint64_t run_brief_tasks(TaskLine& line, std::uint64_t most);
  bool work_inside(TaskLine& line, unsigned seat);
  void note_failure(TaskLine& line, std::uint64_t position);
  void begin_first_task(TaskLine& line);
  static void divide_first_task(TaskLine& line, unsigned seats);
  void retire_tasks(TaskLine& line, std::uint64_t count);

  std::vector<Workspace> workspaces_;  // One for each seat.
  Threads threads_;

  alignas(64) support::SpinLock lock_;
  std::deque<TaskLine> lines_;
  std::vector<TaskLine*> spare_lines_;
  std::vector<TaskLine*> busy_lines_;
  std::uint64_t submissions_ = 0;
  unsigned waiters_ = 0;    // Threads that wait for a result, and will work for it.
  unsigned listeners_ = 0;  // Threads that wait for `progress_bell_`.
  const TaskLine* stand_in_line_ = nullptr;  // Where the stand-in is at work, if it is.
  bool first_seat_taken_ = false;
  bool stand_in_asleep_ = false;

  // What a worker reads before it needs the lock: sixteen threads taking turns at that would cost
  // more than many launches do.
  alignas(64) std::atomic<TaskLine*> latest_call_{nullptr};
  std::atomic<bool> several_lines_busy_{false};
  std::atomic<bool> stopping_{false};

  Bell worker_bell_;
  Bell stand_in_bell_;
  Bell progress_bell_;  // A task is complete, or the first seat is free.
};

}  // namespace gantry::cpu
