// Calls a plugin function whose last parameter is the sink for its error.
#pragma once

#include <string>

#include "gantry/error.hpp"
#include "gantry/plugin/sink.h"

namespace gantry::core {

inline gantry_sink sink_into(std::string& text) {
  return {&text, [](void* context, const void* data, size_t size) noexcept {
            static_cast<std::string*>(context)->append(static_cast<const char*>(data), size);
          }};
}

// Throws the function's failure.
template <typename Function, typename... Arguments>
void call_plugin(Function function, Arguments... arguments) {
  std::string reason;
  const gantry_sink sink = sink_into(reason);
  const gantry_status status = function(arguments..., &sink);
  if (status == GANTRY_OK) return;
  throw Error(status, reason.empty() ? "the plugin gave no reason" : reason);
}

// For a function whose last parameter but one is the sink for its result.
template <typename Function, typename... Arguments>
std::string text_from_plugin(Function function, Arguments... arguments) {
  std::string text;
  const gantry_sink sink = sink_into(text);
  call_plugin(function, arguments..., &sink);
  return text;
}

}  // namespace gantry::core
