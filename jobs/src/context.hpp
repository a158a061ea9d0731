// Puts a place or a subject before the message of an error from a lower layer.
#ifndef GANTRY_JOBS_CONTEXT_HPP
#define GANTRY_JOBS_CONTEXT_HPP

#include "gantry/support/context.hpp"
#include "gantry/support/yaml.hpp"

namespace gantry::jobs {

using support::reading;
using support::with_context;
using support::writing;

template <typename Action>
decltype(auto) at_node(const yaml::Node& node, const Action& action) {
  return with_context([&] { return node.place(); }, action);
}

}  // namespace gantry::jobs

#endif  // GANTRY_JOBS_CONTEXT_HPP
