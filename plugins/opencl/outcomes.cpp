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
  if (first_failed_ < count) fail_work(failure_);
}

void Outcomes::collect_ended() {
  for (; !pending_.empty(); pending_.pop_front(), ++ended_) {
    const auto status = query<cl_int>(api_.clGetEventInfo, pending_.front().get(),
                                      CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (status > CL_COMPLETE) return;
    if (status < CL_COMPLETE && failure_ == CL_SUCCESS) {
      failure_ = status;
      first_failed_ = ended_;
    }
  }
}

}  // namespace gantry::opencl
