// Converts between the 64-bit value of a native handle and the type that its own API gives it.
#pragma once

#include <cstdint>
#include <type_traits>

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

}  // namespace gantry
