// Failures as values, for where an exception cannot travel: across threads, or through a plugin.
#pragma once

#include <optional>

#include "gantry/error.hpp"

namespace gantry::core {

// The exception being handled, even with no memory to be had. Call it only inside a catch block.
Error caught_error() noexcept;

// What `body` throws, if anything.
template <typename Body>
std::optional<Error> failure_of(Body&& body) noexcept {
  try {
    body();
    return std::nullopt;
  } catch (...) {
    return caught_error();
  }
}

// For what can be done without, such as a line of the log, at a point where nothing may fail.
template <typename Body>
void attempt(Body&& body) noexcept {
  [[maybe_unused]] const std::optional<Error> ignored = failure_of(body);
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
