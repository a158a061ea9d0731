// What every generated table needs to cross the C boundary.
#pragma once

#include <cstring>
#include <string_view>
#include <vector>

#include "gantry/error.hpp"
#include "gantry/plugin/sink.h"

namespace gantry::sdk {

inline std::string_view view_of(gantry_bytes bytes) {
  return {static_cast<const char*>(bytes.data), bytes.size};
}

// `container` is a string, a vector or a span.
template <typename Container>
gantry_bytes bytes_of(const Container& container) {
  return {container.data(), container.size() * sizeof(*container.data())};
}

template <typename Container>
void write(const gantry_sink& sink, const Container& container) {
  const gantry_bytes bytes = bytes_of(container);
  sink.write(sink.context, bytes.data, bytes.size);
}

// Runs `body`, and turns an exception into a status and a reason.
template <typename Body>
gantry_status guard(const gantry_sink* error, Body&& body) noexcept {
  try {
    body();
    return GANTRY_OK;
  } catch (...) {
    const Failure failure = current_failure();
    error->write(error->context, failure.message, std::strlen(failure.message));
    return failure.status;
  }
}

namespace detail {

// Made at first use and never destroyed.
template <typename T>
T& immortal() {
  static T* const instance = new T;
  return *instance;
}

template <typename T>
T& as(void* handle) {
  return *static_cast<T*>(handle);
}

template <typename T>
void destroy(void* handle) noexcept {
  delete static_cast<T*>(handle);
}

inline std::vector<const char*> null_terminated(std::vector<const char*> names) {
  names.push_back(nullptr);
  return names;
}

}  // namespace detail
}  // namespace gantry::sdk
