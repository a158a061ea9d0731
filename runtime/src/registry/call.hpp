// Calls a plugin function whose last parameter is the sink for its error.
#pragma once

#include <string>

#include "gantry/error.hpp"
#include "gantry/plugin/sink.h"

namespace gantry::core {

// Throws the function's failure.
template <typename Function, typename... Arguments>
void call_factory(Function function, Arguments... arguments) {
  std::string reason;
  const gantry_sink sink{&reason, [](void* text, const void* data, size_t size) noexcept {
                           static_cast<std::string*>(text)->append(static_cast<const char*>(data),
                                                                   size);
                         }};
  const gantry_status status = function(arguments..., &sink);
  if (status != GANTRY_OK)
    throw Error(status, reason.empty() ? "the plugin gave no reason" : reason);
}

}  // namespace gantry::core
