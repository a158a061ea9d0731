#include "execution/scheduler.hpp"

#include <algorithm>
#include <utility>

#include "execution/float_environment.hpp"
#include "execution/fork_guard.hpp"

namespace gantry::cpu {
namespace {

constexpr std::size_t kLongestLine = 4096;
constexpr std::chrono::milliseconds kStandInPeriod{1};
constexpr int kIdlePeriodsBeforeSleep = 20;
// A kernel that was brief may since have taken a slower branch, so one task in this many is timed.
// It is a prime, so that every launch of a loop gets its turn.
constexpr std::uint64_t kTimingPeriod = 251;

// How many tasks come before the next that must be timed.
std::uint64_t untimed_after(std::uint64_t completed) {
  return kTimingPeriod - 1 - completed % kTimingPeriod;
}

bool is_brief(const Forecast& forecast) {
  return forecast.is_sure && forecast.nanoseconds < kBriefNanoseconds;
}

// Each further thread costs a microsecond or so of moving cache lines between cores.
unsigned seats_worth_filling(const Forecast& forecast, unsigned seats) {
  const float worth =
      std::min(static_cast<float>(forecast.units), forecast.nanoseconds * (2 / kBriefNanoseconds));
  return static_cast<unsigned>(std::clamp(worth, 1.0F, static_cast<float>(seats)));
}

template <typename Work>
void run_share(const Work& work, Division& division, unsigned seat, Workspace& workspace) {
  const Clock::time_point start = Clock::now();
  std::uint64_t done = 0;
  division.take_all(seat, [&](Units units) {
    work.run(units, workspace);
    done += units.end - units.begin;
  });
  if constexpr (requires { work.record_nanoseconds_per_unit(0); }) {
    const std::chrono::duration<float, std::nano> elapsed = Clock::now() - start;
    // One report is enough: that of the first to finish.
    if (done != 0 && division.is_open())
      work.record_nanoseconds_per_unit(elapsed.count() / static_cast<float>(done));
  }
}

}  // namespace

Scheduler::Scheduler(unsigned threads) : workspaces_(threads) { guard_across_fork(*this); }

Scheduler::~Scheduler() {
  release_from_fork_guard(*this);
  stopping_ = true;
  worker_bell_.ring();
  stand_in_bell_.ring();
  threads_.join();
}

TaskLine& Scheduler::add_line() {
  const Lock lock{lock_};
  if (spare_lines_.empty()) {
    spare_lines_.reserve(lines_.size() + 1);
    busy_lines_.reserve(lines_.size() + 1);
    return lines_.emplace_back(thread_count());
  }
  TaskLine* const line = spare_lines_.back();
  spare_lines_.pop_back();
  return *line;
}

void Scheduler::remove_line(TaskLine& line) {
  const Lock lock{lock_};
  line.failure_ = nullptr;
  spare_lines_.push_back(&line);
}

void Scheduler::submit(TaskLine& line) {
  Lock lock{lock_};
  if (threads_.size() < thread_count()) start_threads();
  if (line.tasks_.size() >= kLongestLine) {
    work_until(line, line.completed_ + kLongestLine / 2, lock);
  }
  ++submissions_;
  if (std::exchange(stand_in_asleep_, false)) stand_in_bell_.ring();

  line.tasks_.push_vacancy();
  if (line.tasks_.size() == 1) {
    busy_lines_.push_back(&line);
    if (busy_lines_.size() == 2) several_lines_busy_ = true;
    begin_first_task(line);
  } else if (line.seats_wanted_ == 1 &&
             seats_worth_filling(forecast_of(line.tasks_.back()), 2) == 2) {
    call_workers(line, 2);  // Short tasks that nobody has started must not hold up a long one.
  }
}

Scheduler::Ticket Scheduler::end_of(TaskLine& line) {
  const Lock lock{lock_};
  return line.last_marked_ = line.completed_ + line.tasks_.size();
}

bool Scheduler::is_idle(const TaskLine& line) {
  const Lock lock{lock_};
  return line.tasks_.empty();
}

bool Scheduler::check(TaskLine& line, Ticket ticket, bool wait) {
  Lock lock{lock_};
  if (wait) work_until(line, ticket, lock);
  if (line.failure_ && line.failed_ticket_ <= ticket) std::rethrow_exception(line.failure_);
  const bool is_complete = line.completed_ >= ticket;
  lock.unlock();
  // A thread that polls will not do the work itself.
  if (!is_complete) stand_in_bell_.ring();
  return is_complete;
}

void Scheduler::finish(TaskLine& line) {
  Lock lock{lock_};
  work_until(line, line.completed_ + line.tasks_.size(), lock);
  if (line.failure_) std::rethrow_exception(std::exchange(line.failure_, nullptr));
}

void Scheduler::pause_for_fork() {
  Lock lock{lock_};
  while (!busy_lines_.empty()) await_progress(lock);
  lock.release();
}

void Scheduler::resume_after_fork(bool in_child) {
  if (in_child) {
    threads_.forget();
    waiters_ = listeners_ = 0;
    stand_in_line_ = nullptr;
    first_seat_taken_ = false;
  }
  lock_.unlock();
}

void Scheduler::start_threads() {
  if (threads_.size() == 0) threads_.start([this] { work_as_stand_in(); });
  while (threads_.size() < thread_count()) {
    threads_.start([this, seat = static_cast<unsigned>(threads_.size())] { work_as_worker(seat); });
  }
}

void Scheduler::work_as_worker(unsigned seat) {
  const KernelFloatEnvironment environment;
  for (std::uint32_t seen = worker_bell_.rings(); !stopping_; seen = worker_bell_.rings()) {
    TaskLine* const line = line_wanting(seat);
    if (line == nullptr) {
      worker_bell_.spin_then_sleep(seen);
    } else if (line->division_.enter() && work_inside(*line, seat)) {
      const Lock lock{lock_};
      retire_tasks(*line, 1);
      if (waiters_ == 0 && !line->tasks_.empty()) call_workers(*line, seat + 1);
    }
  }
}

void Scheduler::work_as_stand_in() {
  const KernelFloatEnvironment environment;
  int idle_periods = 0;
  std::uint64_t known_submissions = 0;
  for (std::uint32_t seen = stand_in_bell_.rings(); !stopping_; seen = stand_in_bell_.rings()) {
    Lock lock{lock_};
    const bool has_new_work = std::exchange(known_submissions, submissions_) != submissions_;
    // Whatever is still there after a whole period was not as short as it was thought to be.
    for (TaskLine* line : busy_lines_) {
      if (!has_new_work && line->has_work()) call_workers(*line, thread_count());
    }
    while (waiters_ == 0) {
      // Asked only once: workers take the last of a task's work without the lock.
      const auto line = std::ranges::find_if(busy_lines_, &TaskLine::has_work);
      if (line == busy_lines_.end()) break;
      seat_stand_in(**line, lock);
    }

    idle_periods = has_new_work || !busy_lines_.empty() ? 0 : idle_periods + 1;
    const bool is_idle = stand_in_asleep_ = idle_periods > kIdlePeriodsBeforeSleep;
    lock.unlock();
    if (is_idle) stand_in_bell_.sleep(seen);
    // Also after a long sleep: whoever woke it is probably about to wait, and do the work.
    stand_in_bell_.sleep_for(is_idle ? seen + 1 : seen, kStandInPeriod);
  }
}

// The task may last, and until it ends nobody looks in on the other lines.
void Scheduler::seat_stand_in(TaskLine& line, Lock& lock) {
  for (TaskLine* other : busy_lines_) {
    if (other != &line && other->has_work()) call_workers(*other, thread_count());
  }
  stand_in_line_ = &line;
  take_first_seat(line, line.tasks_.size(), lock);
  stand_in_line_ = nullptr;
}

void Scheduler::work_until(TaskLine& line, Ticket ticket, Lock& lock) {
  if (line.completed_ >= ticket) return;
  const KernelFloatEnvironment environment;
  ++waiters_;
  while (line.completed_ < ticket) {
    if (line.has_work()) {
      if (!first_seat_taken_) {
        take_first_seat(line, ticket - line.completed_, lock);
        continue;
      }
      call_workers(line, thread_count());
    }
    await_progress(lock);
  }
  --waiters_;
}

void Scheduler::await_progress(Lock& lock) {
  const std::uint32_t seen = progress_bell_.rings();
  ++listeners_;
  lock.unlock();
  progress_bell_.spin_then_sleep(seen);
  lock.lock();
  --listeners_;
}

void Scheduler::announce_progress() {
  if (listeners_ != 0) progress_bell_.ring();
}

TaskLine* Scheduler::line_wanting(unsigned seat) {
  TaskLine* const called = latest_call_;
  if (called != nullptr && called->wants(seat)) return called;
  if (!several_lines_busy_) return nullptr;
  const Lock lock{lock_};
  const auto found =
      std::ranges::find_if(busy_lines_, [seat](TaskLine* line) { return line->wants(seat); });
  return found == busy_lines_.end() ? nullptr : *found;
}

void Scheduler::call_workers(TaskLine& line, unsigned seats) {
  if (seats <= line.seats_wanted_) return;
  if (std::exchange(line.has_brief_task_, false)) divide_first_task(line, 1);
  line.seats_wanted_ = seats;
  if (latest_call_ != &line) latest_call_ = &line;
  worker_bell_.ring();
}

void Scheduler::take_first_seat(TaskLine& line, std::uint64_t most_tasks, Lock& lock) {
  // Under the lock, so that the task is still the one that the caller saw.
  const bool is_whole = std::exchange(line.has_brief_task_, false);
  if (!is_whole && !line.division_.enter()) return;
  const bool is_watched =
      waiters_ > 1 || busy_lines_.size() > 1 || line.last_marked_ > line.completed_;
  const std::uint64_t most = is_watched ? 1 : std::min(most_tasks, untimed_after(line.completed_));
  first_seat_taken_ = true;
  lock.unlock();
  std::uint64_t ended = 0;
  if (is_whole) {
    ended = run_brief_tasks(line, most);
  } else if (work_inside(line, 0)) {
    ended = 1;
  }
  lock.lock();
  first_seat_taken_ = false;
  ended != 0 ? retire_tasks(line, ended) : announce_progress();
}

// Returns how many it ran: the first, and then all that are brief.
std::uint64_t Scheduler::run_brief_tasks(TaskLine& line, std::uint64_t most) {
  const TaskChain::Link* link = &line.tasks_.first();
  for (std::uint64_t count = 1;; ++count) {
    try {
      run_whole(link->task, workspaces_[0]);
    } catch (...) {
      note_failure(line, count);
    }
    if (count == most) return count;
    link = link->next;
    if (!is_brief(forecast_of(link->task))) return count;
  }
}

// Returns whether this thread was the last to leave, and so must retire the task.
bool Scheduler::work_inside(TaskLine& line, unsigned seat) {
  try {
    std::visit([&](const auto& work) { run_share(work, line.division_, seat, workspaces_[seat]); },
               *line.first_);
  } catch (...) {
    note_failure(line, 1);
  }
  return line.division_.leave();
}

void Scheduler::note_failure(TaskLine& line, std::uint64_t position) {
  const Lock lock{lock_};
  if (line.failure_) return;
  line.failure_ = std::current_exception();
  line.failed_ticket_ = line.completed_ + position;
}

void Scheduler::begin_first_task(TaskLine& line) {
  line.first_ = &line.tasks_.front();
  line.seats_wanted_.store(1, std::memory_order_relaxed);
  const Forecast forecast = forecast_of(*line.first_);
  line.has_brief_task_ = is_brief(forecast) && untimed_after(line.completed_) != 0;
  if (!line.has_brief_task_) {
    const unsigned seats = seats_worth_filling(forecast, thread_count());
    divide_first_task(line, seats);
    call_workers(line, seats);
  }
  if (stand_in_line_ != nullptr && stand_in_line_ != &line) call_workers(line, thread_count());
}

void Scheduler::divide_first_task(TaskLine& line, unsigned seats) {
  const Forecast forecast = forecast_of(*line.first_);
  line.division_.open(forecast.units, forecast.nanoseconds / static_cast<float>(forecast.units),
                      seats);
}

void Scheduler::retire_tasks(TaskLine& line, std::uint64_t count) {
  for (std::uint64_t i = 0; i < count; ++i) line.tasks_.pop_front();
  line.completed_ += count;
  // To the back, so that one long line does not starve the others.
  if (busy_lines_.back() != &line) {
    const auto place = std::ranges::find(busy_lines_, &line);
    std::rotate(place, place + 1, busy_lines_.end());
  }
  if (!line.tasks_.empty()) {
    begin_first_task(line);
  } else {
    busy_lines_.pop_back();
    if (busy_lines_.size() == 1) {
      latest_call_ = busy_lines_.front();
      several_lines_busy_ = false;
      worker_bell_.ring();  // A worker may have read the two above on either side of the change.
    }
  }
  announce_progress();
}

}  // namespace gantry::cpu
