// Puts a place or a subject before the message of an error from a lower layer.
#pragma once

#include <string>

#include "gantry/error.hpp"

namespace gantry::support {

// `describe` is called only if `action` throws. The status is kept.
template <typename Describe, typename Action>
decltype(auto) with_context(const Describe& describe, const Action& action) {
  try {
    return action();
  } catch (const std::exception&) {
    const Failure failure = current_failure();
    throw Error(failure.status, std::string(describe()) + ": " + failure.message);
  }
}

template <typename Action>
decltype(auto) reading(const std::string& path, const Action& action) {
  return with_context([&] { return "cannot read '" + path + "'"; }, action);
}

template <typename Action>
decltype(auto) writing(const std::string& path, const Action& action) {
  return with_context([&] { return "cannot write '" + path + "'"; }, action);
}

}  // namespace gantry::support
