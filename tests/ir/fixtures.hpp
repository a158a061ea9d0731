// Short ways to write IR in tests.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <functional>
#include <string>
#include <string_view>

#include "common/repeated.hpp"
#include "gantry/error.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/verify.hpp"

namespace gantry::ir::testing {

inline Module parse_verified(std::string_view text) {
  Module module = parse_text(text);
  verify(module);
  return module;
}

// A helper with these parameters and this body, which starts on line 1.
inline std::string helper(std::string_view parameters, std::string_view body) {
  return "function \"f\" (" + std::string{parameters} + ") {" + std::string{body} + "\n}\n";
}

// The kernel "k", whose body starts on line 1.
inline std::string kernel(std::string_view body) {
  return "kernel \"k\" {" + std::string{body} + "\n}\n";
}

// The text as the printer would write it, after `pass`.
inline std::string printed(std::string_view text, const std::function<void(Module&)>& pass = {}) {
  Module module = parse_verified(text);
  if (pass) pass(module);
  verify(module);
  return to_text(module);
}

using test::repeated;

// GANTRY_RANDOM_KERNELS asks for a longer search.
inline std::uint64_t random_kernel_count() {
  const char* const wanted = std::getenv("GANTRY_RANDOM_KERNELS");
  return wanted != nullptr ? std::stoull(wanted) : 100;
}

// The message of the Error that `action` throws.
inline std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace gantry::ir::testing
