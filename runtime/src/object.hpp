// Reference counts for the objects behind C handles.
#pragma once

#include <atomic>
#include <cstddef>
#include <utility>

// The C API's opaque types are the empty bases of the classes that implement them.
struct gantry_runtime {};
struct gantry_device {};
struct gantry_buffer {};
struct gantry_mapping {};
struct gantry_stream {};
struct gantry_event {};
struct gantry_program {};
struct gantry_kernel {};
struct gantry_graph {};

namespace gantry::core {

// Starts with one reference. Only a holder of a reference may add another.
class Object {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  void retain() noexcept { counted_->references_.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept {
    std::atomic<std::size_t>& references = counted_->references_;
    if (references.load(std::memory_order_acquire) == 1 ||
        references.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      counted_->dispose();
    }
  }

 protected:
  // An object that is a part of `whole` shares its count, and is destroyed with it.
  explicit Object(Object* whole = nullptr) : counted_(whole != nullptr ? whole : this) {}
  virtual ~Object() = default;

  // Called when the last reference goes.
  virtual void dispose() noexcept { delete this; }

 private:
  Object* counted_;
  std::atomic<std::size_t> references_{1};
};

// Owns one reference, or is null.
template <typename T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T& object) noexcept : object_(&object) { object_->retain(); }
  Ref(const Ref& other) noexcept : object_(other.object_) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(other.leak()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  template <typename... Arguments>
  static Ref make(Arguments&&... arguments) {
    Ref made;
    made.object_ = new T(std::forward<Arguments>(arguments)...);
    return made;
  }

  T* get() const noexcept { return object_; }
  T& operator*() const noexcept { return *object_; }
  T* operator->() const noexcept { return object_; }
  explicit operator bool() const noexcept { return object_ != nullptr; }
  // Gives the reference to the caller.
  T* leak() noexcept { return std::exchange(object_, nullptr); }

 private:
  T* object_ = nullptr;
};

}  // namespace gantry::core
