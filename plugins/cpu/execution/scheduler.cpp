#include "execution/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace gantry::cpu {
namespace {

constexpr std::size_t kLongestLine = 4096;
constexpr std::chrono::milliseconds kStandInPeriod{1};
constexpr int kIdlePeriodsBeforeSleep = 20;

// Calling the workers costs a few microseconds of moving cache lines between cores.
bool is_worth_sharing(const Task& task) {
  constexpr float kNanoseconds = 4000;
  return std::visit(
      [](const auto& work) {
        const auto units = static_cast<float>(work.unit_count());
        return units > 1 && units * work.nanoseconds_per_unit() > kNanoseconds;
      },
      task);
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
    if (done != 0) work.record_nanoseconds_per_unit(elapsed.count() / static_cast<float>(done));
  }
}

}  // namespace

// A fork copies only the calling thread, so it waits until every scheduler is idle. The child then
// starts threads of its own at its first task.
class ForkGuard {
 public:
  static ForkGuard& instance() {
    static ForkGuard& guard = *new ForkGuard;  // Devices may outlive static objects.
    return guard;
  }

  void add(Scheduler* scheduler) {
    const std::lock_guard lock{mutex_};
    schedulers_.push_back(scheduler);
  }

  void remove(Scheduler* scheduler) {
    const std::lock_guard lock{mutex_};
    std::erase(schedulers_, scheduler);
  }

 private:
  ForkGuard() {
    pthread_atfork([] { instance().pause(); }, [] { instance().resume(false); },
                   [] { instance().resume(true); });
  }

  void pause() {
    mutex_.lock();
    for (Scheduler* scheduler : schedulers_) {
      Scheduler::Lock lock{scheduler->lock_};
      while (!scheduler->busy_lines_.empty()) {
        const std::uint32_t seen = scheduler->progress_bell_.rings();
        lock.unlock();
        scheduler->progress_bell_.sleep(seen);
        lock.lock();
      }
      lock.release();
    }
  }

  void resume(bool in_child) {
    for (Scheduler* scheduler : schedulers_) {
      if (in_child) {
        scheduler->threads_.forget();
        scheduler->waiters_ = 0;
      }
      scheduler->lock_.unlock();
    }
    mutex_.unlock();
  }

  std::mutex mutex_;
  std::vector<Scheduler*> schedulers_;
};

Scheduler::Scheduler(unsigned threads) : workspaces_(threads) { ForkGuard::instance().add(this); }

Scheduler::~Scheduler() {
  ForkGuard::instance().remove(this);
  {
    const Lock lock{lock_};
    stopping_ = true;
  }
  worker_bell_.ring();
  stand_in_bell_.ring();
  threads_.join();
}

void Scheduler::submit(TaskLine& line, Task&& task) {
  const bool call_workers = is_worth_sharing(task);
  Lock lock{lock_};
  start_threads();
  if (line.tasks_.size() >= kLongestLine)
    work_until(line, line.completed_ + kLongestLine / 2, lock);
  busy_lines_.reserve(busy_lines_.size() + 1);
  line.tasks_.push_back(std::move(task));
  if (line.tasks_.size() == 1) {
    busy_lines_.push_back(&line);
    begin_first_task(line);
  }
  ++submissions_;
  const bool wake_stand_in = std::exchange(stand_in_asleep_, false);
  lock.unlock();
  if (call_workers) worker_bell_.ring();
  if (wake_stand_in) stand_in_bell_.ring();
}

Scheduler::Ticket Scheduler::end_of(const TaskLine& line) {
  const Lock lock{lock_};
  return line.completed_ + line.tasks_.size();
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

void Scheduler::start_threads() {
  if (threads_.size() == 0) threads_.start([this] { work_as_stand_in(); });
  while (threads_.size() < thread_count()) {
    threads_.start([this, seat = static_cast<unsigned>(threads_.size())] { work_as_worker(seat); });
  }
}

void Scheduler::work_as_worker(unsigned seat) {
  for (Lock lock{lock_}; !stopping_;) {
    if (TaskLine* line = line_with_work()) {
      work_on(*line, seat, lock);
      continue;
    }
    const std::uint32_t seen = worker_bell_.rings();
    lock.unlock();
    worker_bell_.spin_then_sleep(seen);
    lock.lock();
  }
}

void Scheduler::work_as_stand_in() {
  int idle_periods = 0;
  std::uint64_t known_submissions = 0;
  for (Lock lock{lock_}; !stopping_;) {
    const std::uint32_t seen = stand_in_bell_.rings();
    const bool has_new_work = std::exchange(known_submissions, submissions_) != submissions_;
    // Whatever is still there after a whole period was not as short as it was thought to be.
    if (!has_new_work && line_with_work() != nullptr) worker_bell_.ring();
    while (waiters_ == 0 && line_with_work() != nullptr) {
      take_first_seat(*line_with_work(), lock);
    }

    idle_periods = has_new_work || !busy_lines_.empty() ? 0 : idle_periods + 1;
    const bool is_idle = stand_in_asleep_ = idle_periods > kIdlePeriodsBeforeSleep;
    lock.unlock();
    if (is_idle) stand_in_bell_.sleep(seen);
    // Also after a long sleep: whoever woke it is probably about to wait, and do the work.
    stand_in_bell_.sleep_for(is_idle ? seen + 1 : seen, kStandInPeriod);
    lock.lock();
  }
}

void Scheduler::work_until(TaskLine& line, Ticket ticket, Lock& lock) {
  ++waiters_;
  while (line.completed_ < ticket) {
    if (!line.all_taken_ && !first_seat_taken_) {
      take_first_seat(line, lock);
      continue;
    }
    const bool lacks_seat = !line.all_taken_;
    first_seat_wanted_ |= lacks_seat;
    const std::uint32_t seen = progress_bell_.rings();
    lock.unlock();
    if (lacks_seat) worker_bell_.ring();
    progress_bell_.spin_then_sleep(seen);
    lock.lock();
  }
  --waiters_;
}

TaskLine* Scheduler::line_with_work() const {
  const auto found = std::ranges::find(busy_lines_, false, &TaskLine::all_taken_);
  return found == busy_lines_.end() ? nullptr : *found;
}

void Scheduler::take_first_seat(TaskLine& line, Lock& lock) {
  first_seat_taken_ = true;
  work_on(line, 0, lock);
  first_seat_taken_ = false;
  if (std::exchange(first_seat_wanted_, false)) progress_bell_.ring();
}

void Scheduler::work_on(TaskLine& line, unsigned seat, Lock& lock) {
  ++line.threads_inside_;
  const Task& task = line.tasks_.front();
  lock.unlock();
  std::exception_ptr failure;
  try {
    std::visit([&](const auto& work) { run_share(work, line.division_, seat, workspaces_[seat]); },
               task);
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();

  if (failure && !line.failure_) {
    line.failure_ = failure;
    line.failed_ticket_ = line.completed_ + 1;
  }
  line.all_taken_ = true;
  if (--line.threads_inside_ == 0) retire_first_task(line);
}

void Scheduler::begin_first_task(TaskLine& line) {
  std::visit(
      [&](const auto& work) {
        line.division_.reset(work.unit_count(), work.nanoseconds_per_unit());
      },
      line.tasks_.front());
  line.all_taken_ = false;
}

void Scheduler::retire_first_task(TaskLine& line) {
  line.tasks_.pop_front();
  ++line.completed_;
  // To the back, so that one long line does not starve the others.
  const auto place = std::ranges::find(busy_lines_, &line);
  std::rotate(place, place + 1, busy_lines_.end());
  if (line.tasks_.empty()) {
    busy_lines_.pop_back();
  } else {
    begin_first_task(line);
    if (is_worth_sharing(line.tasks_.front())) worker_bell_.ring();
  }
  progress_bell_.ring();
}

}  // namespace gantry::cpu
