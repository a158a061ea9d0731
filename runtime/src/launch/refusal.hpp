// How a launch is refused. The messages are built out of line, away from the launch path.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

#include "gantry/error.hpp"
#include "kernel/manifest.hpp"

namespace gantry::core {

template <typename... Values>
[[noreturn, gnu::cold, gnu::noinline]] void refuse_launch(const gantry_kernel_info& kernel,
                                                          fmt::format_string<Values...> format,
                                                          Values&&... values) {
  throw Error(
      GANTRY_ERROR_INVALID_ARGUMENT,
      about_kernel(kernel, kernel.location, fmt::format(format, std::forward<Values>(values)...)));
}

// "argument 2 (global float* x)". People count from 1.
inline std::string name_argument(const gantry_kernel_info& kernel, std::uint32_t index) {
  const std::string declaration = declaration_of(*kernel.parameters[index]);
  if (declaration.empty()) return fmt::format("argument {}", index + 1);
  return fmt::format("argument {} ({})", index + 1, declaration);
}

}  // namespace gantry::core
