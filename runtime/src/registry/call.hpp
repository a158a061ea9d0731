// Calls a plugin function whose last parameter is the sink for its error.
#pragma once

#include <string>
#include <utility>

#include "failure.hpp"
#include "gantry/plugin/sink.h"

namespace gantry::core {

// Collects what a plugin writes.
class PluginText {
 public:
  gantry_sink sink() {
    return {this, [](void* context, const void* data, size_t size) noexcept {
              auto& self = *static_cast<PluginText*>(context);
              self.failure_.catch_from(
                  [&] { self.text_.append(static_cast<const char*>(data), size); });
            }};
  }
  std::string take() {
    failure_.rethrow();
    return std::move(text_);
  }

 private:
  std::string text_;
  DeferredFailure failure_;
};

// Throws the function's failure.
template <typename Function, typename... Arguments>
void call_plugin(Function function, Arguments... arguments) {
  PluginText written;
  const gantry_sink sink = written.sink();
  const gantry_status status = function(arguments..., &sink);
  if (status == GANTRY_OK) return;
  const std::string reason = written.take();
  throw Error(status, reason.empty() ? "the plugin gave no reason" : reason);
}

// For a function whose last parameter but one is the sink for its result.
template <typename Function, typename... Arguments>
std::string text_from_plugin(Function function, Arguments... arguments) {
  PluginText text;
  const gantry_sink sink = text.sink();
  call_plugin(function, arguments..., &sink);
  return text.take();
}

}  // namespace gantry::core
