// Calls into compilers. They recurse as deeply as a kernel nests, and the host's thread may have a
// small stack, so each call gets a thread with a large one. That thread has the default
// floating-point environment: the host's traps and rounding must not reach code that is cached.
#pragma once

#include <functional>
#include <string>

#include "registry/call.hpp"

namespace gantry::core {

// For a driver's compiler. Waits for `work`, and throws what it throws.
void on_large_stack(const std::function<void()>& work);
// The same for a plugin's own, which a forked child may use too. A fork waits until `work` is done,
// or the child would find the compiler's locks taken for ever.
void in_compiler(const std::function<void()>& work);

// These are call_plugin and text_from_plugin, in a compiler.
template <typename Function, typename... Arguments>
void call_compiler(Function function, Arguments... arguments) {
  in_compiler([&] { call_plugin(function, arguments...); });
}

template <typename Function, typename... Arguments>
std::string text_from_compiler(Function function, Arguments... arguments) {
  std::string text;
  in_compiler([&] { text = text_from_plugin(function, arguments...); });
  return text;
}

}  // namespace gantry::core
