#include "journal/queue_trace.hpp"

#include <algorithm>
#include <utility>

#include "registry/call.hpp"

namespace gantry::core {

QueueTrace::QueueTrace(const Driver& driver, void* queue, bool is_stream)
    : driver_(driver), queue_(queue), track_(driver.trace()->new_track(is_stream)) {}

void QueueTrace::on_device(Serial step, const gantry_command& command,
                           const std::function<void()>& submit) {
  on_device(step, driver_.trace()->slice_of(command), submit);
}

// The marks are kept after a failure too, as the backend's queue still holds them.
void QueueTrace::on_device(Serial step, Slice slice, const std::function<void()>& submit) {
  Pending work{step, std::move(slice), Trace::now(), place_mark(), nullptr};
  const std::optional<Error> failure = failure_of(submit);
  if (failure) work.slice.with("failure", failure->what());
  work.end = place_mark();
  const std::lock_guard lock(mutex_);
  pending_.push_back(std::move(work));
  if (failure) throw Error(*failure);
}

void QueueTrace::on_host(const Slice& slice, const std::function<void()>& work) {
  const Trace::Time began = Trace::now();
  DeferredFailure failure;
  failure.catch_from(work);
  const Trace::Time duration = Trace::now() - began;
  const std::lock_guard lock(mutex_);
  const Trace::Time start = std::max(began, free_at_);
  free_at_ = start + duration;
  driver_.trace()->trace().add(track_, slice, start, duration);
  failure.rethrow();
}

void QueueTrace::collect(Serial completed) noexcept {
  const std::lock_guard lock(mutex_);
  for (; !pending_.empty() && pending_.front().step <= completed; pending_.pop_front()) {
    attempt([&] { add(pending_.front()); });  // Only for lack of memory.
  }
}

// A mark that the backend fails to make has no handle, and leaves its work untimed.
std::unique_ptr<Mark> QueueTrace::place_mark() const {
  auto mark = std::make_unique<Mark>(driver_, /*timed=*/true);
  mark->failure = failure_of([&] {
    void* placed = nullptr;
    call_plugin(driver_.queue().mark, queue_, true, &placed);
    mark->handle = placed;
  });
  return mark;
}

Trace::Time QueueTrace::between(const Mark& start, const Mark& end) const {
  for (const Mark* mark : {&start, &end}) {
    if (mark->failure) throw Error(*mark->failure);
  }
  const std::chrono::duration<double> seconds(seconds_between(start, end));
  return std::max(std::chrono::round<Trace::Time>(seconds), Trace::Time::zero());
}

void QueueTrace::add(Pending& done) {
  Trace::Time start = done.submitted_at;
  Trace::Time duration{};
  const std::optional<Error> failure = failure_of([&] {
    duration = between(*done.start, *done.end);
    if (last_mark_) start = std::max(start, last_mark_at_ + between(*last_mark_, *done.start));
  });
  if (failure) done.slice.with("untimed", failure->what());
  start = std::max(std::min(start, Trace::now() - duration), free_at_);
  free_at_ = last_mark_at_ = start + duration;
  last_mark_ = failure ? nullptr : std::move(done.end);
  driver_.trace()->trace().add(track_, done.slice, start, duration);
}

}  // namespace gantry::core
