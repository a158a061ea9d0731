// Failures as values, for where an exception cannot travel: across threads, or through a plugin.
#pragma once

#include <optional>

#include "gantry/error.hpp"

namespace gantry::core {

// What `body` throws, if anything.
template <typename Body>
std::optional<Error> failure_of(Body&& body) {
  try {
    body();
    return std::nullopt;
  } catch (...) {
    const Failure failure = current_failure();
    return Error(failure.status, failure.message);
  }
}

// Keeps the first failure of several steps, to throw it after them all.
class DeferredFailure {
 public:
  template <typename Body>
  void catch_from(Body&& body) {
    const std::optional<Error> failure = failure_of(body);
    if (!first_) first_ = failure;
  }
  void rethrow() const {
    if (first_) throw Error(*first_);
  }

 private:
  std::optional<Error> first_;
};

}  // namespace gantry::core
