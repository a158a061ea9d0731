// Turns a callback's call of its own job, which would wait for itself, into an error.
#ifndef GANTRY_JOBS_VISIT_HPP
#define GANTRY_JOBS_VISIT_HPP

#include "spec.hpp"

namespace gantry::jobs {

// While one lives, its thread is at work for the job.
class Visit {
 public:
  explicit Visit(const JobSpec& job) : job_(job), outer_(innermost()) {
    for (const Visit* visit = outer_; visit != nullptr; visit = visit->outer_) {
      if (&visit->job_ != &job) continue;
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  job.path + ": a callback of the job may call none of its methods but set()");
    }
    innermost() = this;
  }
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit() { innermost() = outer_; }

 private:
  static const Visit*& innermost() {
    thread_local const Visit* visit = nullptr;
    return visit;
  }

  const JobSpec& job_;
  const Visit* outer_;
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_VISIT_HPP
