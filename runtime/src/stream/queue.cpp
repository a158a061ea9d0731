// Adding steps to a queue, and running those that are held.
#include "stream/queue.hpp"

#include <pthread.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "journal/queue_trace.hpp"
#include "registry/call.hpp"
#include "stream/command.hpp"

namespace gantry::core {
namespace {

// A queue that nobody waits for gets a mark this often, and holds its caller back this far behind.
constexpr Serial kCheckpointInterval = 4096;
constexpr Serial kMaxBacklog = 4 * kCheckpointInterval;

thread_local bool is_worker = false;
thread_local unsigned obstructions = 0;

bool is_transfer(const gantry_command& command) {
  return command.kind == GANTRY_COMMAND_UPLOAD || command.kind == GANTRY_COMMAND_DOWNLOAD;
}

}  // namespace

Mark::~Mark() {
  if (handle != nullptr && driver.may_destroy(handle)) driver.queue().destroy_mark(handle);
}

// The backend is asked about each, in case it learns a mark's time only then.
double seconds_between(const Mark& start, const Mark& end) {
  const gantry_queue_table& table = end.driver.queue();
  for (const Mark* mark : {&start, &end}) {
    bool reached = false;
    call_plugin(table.check_mark, mark->handle, true, &reached);
  }
  double seconds = 0;
  call_plugin(table.seconds_between, start.handle, end.handle, &seconds);
  return seconds;
}

Queue::Queue(const Driver& driver, Pool& pool, Printer& printer, BackendHandle handle, Role role)
    : driver_(driver),
      pool_(pool),
      printer_(printer),
      handle_(handle.get()),
      owned_(std::move(handle)),
      holds_transfers_(role != Role::Blocking && !driver.has(GANTRY_TRAIT_ASYNC_TRANSFERS)),
      is_shared_(role == Role::Adopted) {
  if (driver.trace() != nullptr && driver.trace()->trace().is_own()) {
    trace_ = std::make_unique<QueueTrace>(driver, handle_, role != Role::Blocking);
  }
}

Queue::~Queue() = default;

Queue::Obstruction::Obstruction() { ++obstructions; }

Queue::Obstruction::~Obstruction() { --obstructions; }

Queue::Burst::Burst(Queue& queue, Use& last) : queue_(queue), last_(last) {
  if (last.queue) queue.follow(last);
}

Queue::Burst::~Burst() {
  if (last_.queue.get() != &queue_) last_.queue = queue_.weak_from_this().lock();
  const Lock lock(queue_.mutex_);
  last_.serial = queue_.queued_;
}

// NOLINTNEXTLINE(bugprone-exception-escape): waiting throws only on the worker, which never closes.
void Queue::close() noexcept {
  const LogDeferral deferral;
  Lock lock(mutex_);
  // Callbacks can add work, and other threads marks.
  do {
    close_reports();
    finish(lock, queued_, /*even_if_completed=*/is_shared_ || is_finishing_ || trace_);
  } while (completed_ < queued_ || is_finishing_);
  const std::optional<Error> unreported = std::exchange(failure_, std::nullopt);
  trace_.reset();
  completed_ = UINT64_MAX;
  is_closed_ = true;
  lock.unlock();
  work_arrived_.notify_all();
  if (worker_.joinable()) worker_.join();
  owned_.reset();
  if (!unreported) return;
  attempt([&] {
    driver_.log(GANTRY_LOG_ERROR,
                std::string("a stream was dropped with a failure that no wait had "
                            "reported: ") +
                    unreported->what());
  });
}

bool Queue::is_worker_thread() { return is_worker; }

bool Queue::may_await_held_steps() { return !is_worker && obstructions == 0; }

void Queue::submit(const gantry_command& command, Resources resources) {
  Lock lock = lock_usable();
  push(command, resources);
  end_step(lock);
}

void Queue::submit(const gantry_command& command, Resources resources,
                   const std::shared_ptr<const gantry_kernel_info>& kernel, gantry_region& report) {
  Lock lock = lock_usable();
  Report& open = report_for(lock, kernel);
  try {
    if (const auto tag = open.turn_to(kernel)) push(command_of(*tag));
  } catch (...) {
    close_reports();  // It would take this kernel's records for another's.
    throw;
  }
  report = open.region();
  push(command, resources);
  end_step(lock);
}

Report& Queue::report_for(Lock& lock, const Report::Kernel& kernel) {
  const auto open =
      std::ranges::find_if(open_reports_, [&](const Report& one) { return one.serves(*kernel); });
  if (open != open_reports_.end()) return *open;
  lock.unlock();
  std::list<Report> fresh;
  Report& report = fresh.emplace_back(pool_, kernel);
  lock.lock();
  report.opened_at = queued_ + 1;
  const auto failure = failure_of([&] {
    for (const gantry_fill_command& fill : report.opening()) push(command_of(fill));
  });
  if (!failure) {
    open_reports_.splice(open_reports_.end(), fresh);
    return report;
  }
  // No kernel may trust the length in the buffer, which is only kept until the fills have ended.
  report.closed_at = queued_;
  closed_reports_.splice(closed_reports_.end(), fresh);
  throw Error(*failure);
}

void Queue::submit_through(Action action, Resources resources, std::string_view name,
                           Serial weight) {
  Lock lock = lock_usable();
  queued_ += weight - 1;  // Steps that do nothing.
  begin_step(resources);
  if (trace_) {
    action = [this, step = queued_, slice = Slice("operation", name),
              submit = std::move(action)](const Error* failure) {
      trace_->on_device(step, slice, [&] { submit(failure); });
    };
  }
  if (held_.empty()) {
    action(nullptr);
  } else {
    hold(false, std::move(action));
  }
  end_step(lock);
}

bool Queue::submit_through_now(const Action& action, Resources resources) {
  Lock lock = lock_usable();
  if (trace_ || !held_.empty()) return false;
  begin_step(resources);
  action(nullptr);
  end_step(lock);
  return true;
}

void Queue::call(Action action, Resources resources, Label label) {
  Lock lock = lock_usable();
  if (trace_) {
    Slice slice(label.bytes != 0 ? "copy" : "host", label.name);
    if (label.bytes != 0) slice.with("bytes", label.bytes);
    action = [trace = trace_.get(), slice, work = std::move(action)](const Error* failure) {
      trace->on_host(slice, [&] { work(failure); });
    };
  }
  close_reports();
  begin_step(resources);
  hold(true, std::move(action));
  end_step(lock);
}

void Queue::follow(const Use& use) {
  if (use.queue.get() == this || use.queue->has_completed(use.serial)) return;
  // Only the memory's previous owner cares whether that work failed.
  call([use](const Error*) { attempt([&] { use.queue->wait_until(use.serial); }); }, {},
       {"wait for memory"});
}

std::shared_ptr<Mark> Queue::mark(bool timed) {
  Lock lock = lock_usable();
  std::shared_ptr<Mark> made = push_mark(timed);
  end_step(lock);
  return made;
}

Queue::Lock Queue::lock_usable() {
  driver_.check_usable();
  return Lock(mutex_);
}

void Queue::begin_step(Resources resources) {
  ++queued_;
  for (Resource* resource : resources) {
    if (resource != nullptr) resource->usage.note(*this, queued_);
  }
}

// The step is in, so its caller must hear of no failure.
void Queue::end_step(Lock& lock) noexcept {
  const Serial completed = completed_.load(std::memory_order_relaxed);
  if (queued_ - std::max(last_checkpoint_, completed) < kCheckpointInterval) return;
  last_checkpoint_ = queued_;
  attempt([&] {
    push_mark(false);
    check_marks(lock);
    await_backlog(lock);
  });
}

void Queue::await_backlog(Serial serial) {
  if (serial <= kMaxBacklog || has_completed(serial - kMaxBacklog)) return;
  Lock lock(mutex_);
  await_backlog(lock);
}

void Queue::await_backlog(Lock& lock) {
  while (may_await_held_steps() && !marks_.empty() && queued_ - completed_ > kMaxBacklog) {
    await_mark(lock, *std::shared_ptr(marks_.front()));
  }
}

void Queue::push(const gantry_command& command, Resources resources) {
  begin_step(resources);
  const auto submit_now = [this, step = queued_](const gantry_command& ready) {
    const auto submit = [&] {
      call_plugin(driver_.queue().submit, handle_, &ready, std::size_t{1});
    };
    if (trace_) [[unlikely]]
      return trace_->on_device(step, ready, submit);
    submit();
  };
  if (held_.empty() && (!is_transfer(command) || !holds_transfers_)) {
    submit_now(command);
  } else {
    hold(false,
         [submit_now, stored = store_command(command)](const Error*) { submit_now(*stored); });
  }
}

// Holds the step that has just been begun.
void Queue::hold(bool runs_on_host, Action action) {
  if (!worker_.joinable()) worker_ = std::thread([this] { work(); });
  held_.push_back({queued_, runs_on_host, std::move(action)});
  work_arrived_.notify_one();
}

// A mark that the backend fails to make is a failure of the queue, like the work before it.
std::shared_ptr<Mark> Queue::push_mark(bool timed) {
  close_reports();
  auto made = std::make_shared<Mark>(driver_, timed);
  made->serial = ++queued_;
  const auto place = [this, mark = made.get()](const Error*) {
    void* placed = nullptr;
    call_plugin(driver_.queue().mark, handle_, mark->is_timed, &placed);
    mark->handle = placed;  // Nobody reads it until the step has been submitted.
  };
  marks_.push_back(made);
  if (!held_.empty()) {
    hold(false, place);
  } else if (const auto failure = failure_of([&] { place(nullptr); })) {
    note_failure(*failure, queued_);
  }
  return made;
}

void Queue::close_reports() {
  for (Report& report : open_reports_) {
    if (const auto failure = failure_of([&] { push(command_of(report.closing())); })) {
      note_failure(*failure, report.opened_at);
    }
    report.closed_at = queued_;
  }
  closed_reports_.splice(closed_reports_.end(), open_reports_);
}

void Queue::work() {
  is_worker = true;
  pthread_setname_np(pthread_self(), "gantry-stream");
  while (true) {
    const LogDeferral deferral;
    Lock lock(mutex_);
    work_arrived_.wait(lock, [&] { return is_closed_ || (!held_.empty() && !is_running_step_); });
    if (is_closed_) return;
    run_held_step(lock);
  }
}

void Queue::run_held_step(Lock& lock) {
  is_running_step_ = true;
  HeldStep& step = held_.front();
  if (step.runs_on_host) finish(lock, step.serial - 1, /*even_if_completed=*/is_shared_);
  const std::optional<Error> earlier = failure_;
  lock.unlock();
  const auto failure = failure_of([&] { step.action(earlier ? &*earlier : nullptr); });
  step.action = nullptr;  // What it owns may call back into the queue when it goes.
  lock.lock();
  if (failure) note_failure(*failure, step.serial);
  if (step.runs_on_host) advance(step.serial);
  held_.pop_front();
  is_running_step_ = false;
  progressed_.notify_all();
  if (!held_.empty()) work_arrived_.notify_one();
}

// Another driver may itself fork while it has the lock, and the child has no use for its queues.
void Queue::before_fork() {
  if (driver_.has(GANTRY_TRAIT_SURVIVES_FORK)) mutex_.lock();
}

void Queue::after_fork_in_parent() {
  if (driver_.has(GANTRY_TRAIT_SURVIVES_FORK)) mutex_.unlock();
}

// The parent's threads may have held the lock or waited on the conditions, so all start afresh.
// Held steps are the parent's to run, and are abandoned here without being destroyed.
void Queue::after_fork_in_child() {
  std::construct_at(&mutex_);
  std::construct_at(&progressed_);
  std::construct_at(&work_arrived_);
  std::construct_at(&worker_);
  is_running_step_ = is_finishing_ = false;
  std::ignore = trace_.release();  // NOLINT(bugprone-unused-return-value): it is the parent's.
  if (held_.empty()) return;
  note_failure(Error(GANTRY_ERROR_DEVICE,
                     "the process was forked while this stream was holding work back; that work "
                     "runs only in the parent"),
               held_.front().serial);
  std::construct_at(&held_);
}

}  // namespace gantry::core
