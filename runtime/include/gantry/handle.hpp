// What the wrapper's classes share: ownership of a C handle, errors as exceptions, and text.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "gantry/c/error.h"
#include "gantry/error.hpp"
#include "gantry/plugin/sink.h"

namespace gantry {

// Throws the error that a C function returned, if any.
inline void check(gantry_error* error) {
  if (error == nullptr) return;
  const std::unique_ptr<gantry_error, decltype(&gantry_error_destroy)> owner(error,
                                                                             gantry_error_destroy);
  throw Error(gantry_error_status(error), gantry_error_message(error));
}

namespace detail {

// Calls a C function whose last parameter is its result.
template <typename Result, typename Function, typename... Inputs>
Result result_of(Function function, Inputs... inputs) {
  Result result{};
  check(function(inputs..., &result));
  return result;
}

inline gantry_sink sink_for(std::string& text) {
  return {&text, [](void* context, const void* data, size_t size) {
            static_cast<std::string*>(context)->append(static_cast<const char*>(data), size);
          }};
}

// Calls a C function whose last parameter is a sink for text.
template <typename Function, typename... Inputs>
std::string text_of(Function function, Inputs... inputs) {
  std::string text;
  const gantry_sink sink = sink_for(text);
  check(function(inputs..., &sink));
  return text;
}

// One reference to an object. Copies share the object; a default or moved-from handle is null.
template <typename Self, typename Object, void (*Retain)(Object*), void (*Release)(Object*)>
class Handle {
 public:
  Handle& operator=(const Handle& other) noexcept {
    if (this != &other) *this = Handle(other);
    return *this;
  }
  Handle& operator=(Handle&& other) noexcept {
    Release(std::exchange(object_, std::exchange(other.object_, nullptr)));
    return *this;
  }
  ~Handle() { Release(object_); }

  // Takes over the caller's reference.
  static Self take(Object* object) noexcept {
    Self self{Null{}};
    self.object_ = object;
    return self;
  }
  // Adds a reference.
  static Self share(Object* object) noexcept {
    Retain(object);
    return take(object);
  }

  Object* handle() const noexcept { return object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }
  bool operator==(const Handle&) const = default;

 private:
  friend Self;
  struct Null {};  // For a class whose default constructor makes an object.

  Handle() = default;
  Handle(const Handle& other) noexcept : object_(other.object_) { Retain(object_); }
  Handle(Handle&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  explicit Handle(Null) noexcept {}

  Object* object_ = nullptr;
};

// Calls a C function that writes a new handle to its last parameter.
template <typename Wrapper, typename Function, typename... Inputs>
Wrapper make(Function function, Inputs... inputs) {
  using Pointer = decltype(std::declval<Wrapper>().handle());
  return Wrapper::take(result_of<Pointer>(function, inputs...));
}

}  // namespace detail
}  // namespace gantry
