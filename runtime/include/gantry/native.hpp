// Converts between the 64-bit value of a native handle and the type that its own API gives it.
#pragma once

#include <cstdint>
#include <type_traits>
#include <vector>

#include "gantry/c/native.h"

namespace gantry {

// T is a pointer or an integer.
template <typename T>
std::uint64_t to_native(T handle) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<std::uintptr_t>(handle);
  } else {
    return static_cast<std::uint64_t>(handle);
  }
}

template <typename T>
T from_native(std::uint64_t value) {
  if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<T>(value);  // NOLINT(performance-no-int-to-ptr): it was one.
  } else {
    return static_cast<T>(value);
  }
}

// As in `{"context", context}`. The name is borrowed.
struct NativeHandle : gantry_native_handle {
  template <typename T>
  NativeHandle(const char* handle_name, T handle)
      : gantry_native_handle{handle_name, to_native(handle)} {}
};

static_assert(sizeof(NativeHandle) == sizeof(gantry_native_handle));

namespace detail {

// The result points into `handles`.
inline gantry_native_handles to_handles(const std::vector<NativeHandle>& handles) {
  return {handles.data(), handles.size()};
}

}  // namespace detail
}  // namespace gantry
