// What every function of the C API needs: exceptions become errors, null pointers are refused, and
// the log is written once the call has let go of its locks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "gantry/c/error.h"
#include "gantry/c/launch.h"
#include "gantry/error.hpp"
#include "gantry/plugin/sink.h"
#include "journal/log.hpp"

struct gantry_error {
  gantry_status status;
  const char* message;
};

namespace gantry::core {

// The exception being handled. Call it only inside a catch block.
gantry_error* current_error() noexcept;

template <typename Body>
gantry_error* guard(Body&& body) noexcept {
  const LogDeferral deferral;
  try {
    body();
    return nullptr;
  } catch (...) {
    return current_error();
  }
}

[[noreturn]] void refuse_null(const char* what);
[[noreturn]] void refuse_launch_flags();

inline void check_launch_flags(std::uint32_t flags) {
  if ((flags & ~std::uint32_t{GANTRY_LAUNCH_ROUND_UP | GANTRY_LAUNCH_DRY_RUN}) != 0)
    refuse_launch_flags();
}

// `what` names the pointer in the message: "the buffer".
template <typename T>
T& required(T* pointer, const char* what) {
  if (pointer == nullptr) refuse_null(what);
  return *pointer;
}

inline std::string_view required_text(const char* text, const char* what) {
  return &required(text, what);
}

template <typename T>
std::span<const T> required_span(const T* first, std::size_t count, const char* what) {
  if (first == nullptr && count != 0) refuse_null(what);
  return {first, count};
}

// Stores what `body` returns in `*result`.
template <typename Result, typename Body>
gantry_error* guard(Result* result, Body&& body) noexcept {
  return guard([&] {
    Result& destination = required(result, "the place for the result");
    destination = body();
  });
}

// Writes the text that `body` returns to `sink`.
template <typename Body>
gantry_error* guard_text(const gantry_sink* sink, Body&& body) noexcept {
  return guard([&] {
    const gantry_sink& destination = required(sink, "the sink");
    const auto& text = body();
    destination.write(destination.context, text.data(), text.size());
  });
}

}  // namespace gantry::core
