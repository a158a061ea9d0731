#include "outcomes.hpp"

namespace gantry::opencl {

void Outcomes::add(cl_event event) {
  constexpr std::size_t kCollectEvery = 64;
  Owned<cl_event> owned(event, api_.clReleaseEvent);
  const std::lock_guard lock(mutex_);
  pending_.push_back(std::move(owned));
  if (pending_.size() % kCollectEvery == 0) collect_ended();
}

std::uint64_t Outcomes::count() const {
  const std::lock_guard lock(mutex_);
  return ended_ + pending_.size();
}

void Outcomes::check_first(std::uint64_t count) {
  const std::lock_guard lock(mutex_);
  collect_ended();
  if (!failures_.empty() && failures_.begin()->first < count) fail_work(failures_.begin()->second);
}

void Outcomes::settle_first(std::uint64_t count) {
  const std::lock_guard lock(mutex_);
  collect_ended();
  const auto later = failures_.lower_bound(count);
  if (later == failures_.begin()) return;
  const cl_int first = failures_.begin()->second;
  failures_.erase(failures_.begin(), later);
  fail_work(first);
}

void Outcomes::collect_ended() {
  for (; !pending_.empty(); pending_.pop_front(), ++ended_) {
    const auto status = query<cl_int>(api_.clGetEventInfo, pending_.front().get(),
                                      CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status > CL_COMPLETE) return;
    if (status < CL_COMPLETE) failures_[ended_] = status;
  }
}

}  // namespace gantry::opencl
