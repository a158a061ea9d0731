// Waiting for a queue's steps, and finding out which have completed. That can log, so what may be
// reached from outside a call of the API makes a LogDeferral.
#include <algorithm>
#include <utility>

#include "journal/queue_trace.hpp"
#include "registry/call.hpp"
#include "stream/queue.hpp"

namespace gantry::core {

void Queue::fail(const Error& error) {
  const Lock lock(mutex_);
  note_failure(error, completed_ + 1);
}

void Queue::wait() {
  Lock lock(mutex_);
  if (is_closed_) return;
  driver_.check_usable();
  if (!open_reports_.empty()) close_reports();
  finish(lock, queued_, /*even_if_completed=*/is_shared_);
  if (failure_) throw *std::exchange(failure_, std::nullopt);
}

void Queue::wait_until(Serial serial) {
  const LogDeferral deferral;
  Lock lock(mutex_);
  if (is_closed_) return;
  driver_.check_usable();
  close_reports();
  Serial last_needed = serial;
  for (const Report& report : closed_reports_) {
    if (report.opened_at <= serial) last_needed = std::max(last_needed, report.closed_at);
  }
  finish(lock, last_needed);
  if (const Error* failure = failure_at(serial)) throw *failure;
}

void Queue::wait_until(const Mark& mark) {
  const LogDeferral deferral;
  Lock lock = lock_usable();
  await_mark(lock, mark);
  if (mark.failure) throw Error(*mark.failure);
}

void Queue::drain() {
  const LogDeferral deferral;
  Lock lock(mutex_);
  if (is_closed_) return;
  // It throws only on this queue's own worker, when a callback exits the process.
  attempt([&] { finish(lock, queued_); });
}

void Queue::finish_submitted() {
  Lock lock(mutex_);
  finish(lock, last_submitted());
}

void Queue::share_with_host() {
  Lock lock = lock_usable();
  is_shared_ = true;
  await_submission(lock, queued_);
}

void Queue::poll() {
  const LogDeferral deferral;
  Lock lock(mutex_);
  if (is_closed_ || !driver_.may_clean_up()) return;
  const bool is_unmarked = marks_.empty() || marks_.back()->serial < queued_;
  const bool has_news = completed_ < queued_ || !open_reports_.empty();
  if (has_news && is_unmarked && held_.empty()) push_mark(false);
  check_marks(lock);
}

bool Queue::query() {
  driver_.check_usable();
  poll();
  const Lock lock(mutex_);
  return completed_ >= queued_;
}

bool Queue::query(const Mark& mark) {
  Lock lock = lock_usable();
  check_marks(lock);
  return completed_ >= mark.serial;
}

// The waiting thread submits held steps itself, which saves two thread switches.
void Queue::await_submission(Lock& lock, Serial serial) {
  while (last_submitted() < serial) {
    if (worker_.get_id() == std::this_thread::get_id()) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  "a host callback cannot wait for its own stream, which is waiting for it");
    }
    if (is_running_step_ || held_.front().runs_on_host) {
      progressed_.wait(lock);
    } else {
      run_held_step(lock);
    }
  }
}

// A backend tells one caller of a failure, so threads take turns: none may find the work finished
// before its failure has been noted.
void Queue::finish(Lock& lock, Serial serial, bool even_if_completed) {
  await_submission(lock, serial);
  const auto is_needed = [&] { return !is_closed_ && (completed_ < serial || even_if_completed); };
  while (is_finishing_ && is_needed()) progressed_.wait(lock);
  if (!is_needed()) return;
  const Serial first = completed_ + 1;
  const Serial last = last_submitted();
  is_finishing_ = true;
  lock.unlock();
  const auto failure = failure_of([&] { call_plugin(driver_.queue().finish, handle_); });
  lock.lock();
  is_finishing_ = false;
  if (failure) note_failure(*failure, first);
  advance(last);
  progressed_.notify_all();
}

bool Queue::check_mark(Lock& lock, const Mark& mark, bool wait) {
  const Serial serial = mark.serial;
  void* const placed = mark.handle;
  bool reached = false;
  std::optional<Error> failure;
  if (placed != nullptr) {
    if (wait) lock.unlock();
    failure = failure_of([&] { call_plugin(driver_.queue().check_mark, placed, wait, &reached); });
    if (wait) lock.lock();
  }
  if (placed != nullptr && !failure) {
    if (reached) advance(serial);
    return reached;
  }
  // After a failure, only `finish` says that the backend has let go of the work before the mark.
  if (failure && completed_ < serial) note_failure(*failure, completed_ + 1);
  finish(lock, serial);
  return true;
}

void Queue::await_mark(Lock& lock, const Mark& mark) {
  await_submission(lock, mark.serial);
  if (completed_ < mark.serial) check_mark(lock, mark, /*wait=*/true);
}

void Queue::check_marks(Lock& lock) {
  while (!marks_.empty() && marks_.front()->serial <= last_submitted()) {
    if (!check_mark(lock, *marks_.front(), /*wait=*/false)) return;
  }
}

void Queue::advance(Serial serial) noexcept {
  if (trace_) trace_->collect(serial);
  while (!closed_reports_.empty() && closed_reports_.front().closed_at <= serial) {
    const Report& report = closed_reports_.front();
    const auto failure = failure_of([&] {
      if (const auto reported = report.read(printer_, driver_)) throw Error(*reported);
    });
    if (failure) note_failure(*failure, report.opened_at);
    closed_reports_.pop_front();
  }
  while (!marks_.empty() && marks_.front()->serial <= serial) {
    Mark& mark = *marks_.front();
    if (const Error* failure = failure_at(mark.serial)) mark.failure = *failure;
    marks_.pop_front();
  }
  if (serial > completed_.load(std::memory_order_relaxed)) {
    completed_.store(serial, std::memory_order_release);
  }
}

void Queue::note_failure(const Error& error, Serial since) {
  failed_since_ = failure_ ? std::min(failed_since_, since) : since;
  if (!failure_) failure_ = error;
}

const Error* Queue::failure_at(Serial serial) const {
  return failure_ && failed_since_ <= serial ? &*failure_ : nullptr;
}

}  // namespace gantry::core
