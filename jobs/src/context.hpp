// Puts a place or a subject before the message of an error from a lower layer.
#ifndef GANTRY_JOBS_CONTEXT_HPP
#define GANTRY_JOBS_CONTEXT_HPP

#include <string>

#include "gantry/error.hpp"
#include "gantry/support/yaml.hpp"

namespace gantry::jobs {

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

template <typename Action>
decltype(auto) at_node(const yaml::Node& node, const Action& action) {
  return with_context([&] { return node.place(); }, action);
}

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_CONTEXT_HPP
