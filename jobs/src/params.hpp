// A job's params, under a lock of their own so that changing one never waits for a run.
#ifndef GANTRY_JOBS_PARAMS_HPP
#define GANTRY_JOBS_PARAMS_HPP

#include <fmt/core.h>

#include <mutex>

#include "gantry/support/suggest.hpp"
#include "spec.hpp"

namespace gantry::jobs {

class SharedParams {
 public:
  explicit SharedParams(const JobSpec& job) : path_(job.path), values_(job.params) {}

  void set(std::string_view name, const Scalar& value) {
    const std::scoped_lock lock(mutex_);
    const auto found = values_.find(name);
    if (found == values_.end()) {
      throw Error(GANTRY_ERROR_CONFIG, fmt::format("{}: the job has no param '{}'{}", path_, name,
                                                   support::suggestion(name, keys_of(values_))));
    }
    found->second = value;
    ++version_;
  }

  void set(std::string_view name, const std::string& text) {
    const std::optional<Scalar> value = Scalar::parse(text);
    if (!value) {
      throw Error(GANTRY_ERROR_CONFIG,
                  fmt::format("{}: the param '{}' takes a number, not '{}'", path_, name, text));
    }
    set(name, *value);
  }

  Scope values() const {
    const std::scoped_lock lock(mutex_);
    return values_;
  }

  std::uint64_t version() const {
    const std::scoped_lock lock(mutex_);
    return version_;
  }

 private:
  std::string path_;
  mutable std::mutex mutex_;
  Scope values_;
  std::uint64_t version_ = 0;
};

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_PARAMS_HPP
