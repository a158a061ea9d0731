// The `main` of a benchmark whose only arguments are backend strings.
#pragma once

#include <fmt/core.h>

#include <exception>

#include "gantry/runtime.hpp"

namespace gantry::bench {

// With no argument, it reports on the default device. Returns the exit status.
inline int report_on_each_backend(int count, char** words, void (*report)(const Device&)) try {
  const Runtime runtime;
  if (count == 1) report(runtime.device());
  for (int i = 1; i < count; ++i) report(runtime.device(words[i]));
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}

}  // namespace gantry::bench
