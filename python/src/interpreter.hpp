// The GIL, errors, Ctrl-C and the interpreter's exit.
//
// A Gantry call may wait for a Python callback, so none that can block is made with the GIL. In
// turn, what Gantry reports while it may hold a lock (text, the end of a loan) never takes the GIL:
// it is posted, and delivered when some thread next returns to Python.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <memory>
#include <new>
#include <tuple>
#include <utility>

#include "gantry/error.hpp"

namespace gantry::python {

namespace nb = nanobind;

// Releases the GIL while it lives, and then delivers what has been posted.
class Unlocked {
 public:
  Unlocked() noexcept : state_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

 private:
  PyThreadState* state_;
};

template <typename Function>
auto unlocked(Function&& function) {
  const Unlocked scope;
  return function();
}

bool is_exiting();

// A handle that is released without the GIL, since a last release may wait for queued work. Once
// Python is exiting it is kept: the runtime finishes the work, unless Ctrl-C ends the process
// first.
template <typename Handle>
class Held : public Handle {
 public:
  Held() = default;
  Held(Handle handle) : Handle(std::move(handle)) {}
  Held(Held&&) noexcept = default;
  ~Held() {
    if (!*this) return;
    if (is_exiting()) {
      std::ignore = new (std::nothrow) Handle(std::move(*this));
    } else {
      unlocked([&] { const Handle last = std::move(static_cast<Handle&>(*this)); });
    }
  }
};

// Has `task` run with the GIL, in the order of posting. Any thread may call it at any time.
void post(std::function<void()> task);
void deliver_posted() noexcept;

// A reference that any thread may drop, with or without the GIL.
using Lent = std::shared_ptr<PyObject>;
Lent lend(nb::handle object);

// Posts a call of `receiver` with what `make_arguments` gives. An exception is reported as one that
// cannot be raised.
void post_call(const Lent& receiver, std::function<nb::tuple()> make_arguments);

// Keeps the interpreter from exiting, so that one of Gantry's threads may take the GIL. Throws once
// exit has begun.
class InterpreterLease {
 public:
  InterpreterLease();
  InterpreterLease(const InterpreterLease&) = delete;
  InterpreterLease& operator=(const InterpreterLease&) = delete;
  ~InterpreterLease();
};

// Registers the handlers for exit and fork that leases need.
void watch_interpreter();

// Lets Ctrl-C end a wait of the main thread's: another thread makes it, and is left to it if a
// signal's handler raises. Failures are dropped, and other threads return at once, so follow it
// with the real wait.
void wait_interruptibly(std::function<void()> wait);

// An attribute of a Python module, which is imported on first use.
class Import {
 public:
  constexpr Import(const char* module, const char* name) : module_(module), name_(name) {}

  nb::handle get() const;
  template <typename... Arguments>
  nb::object operator()(Arguments&&... arguments) const {
    return get()(std::forward<Arguments>(arguments)...);
  }

 private:
  const char* module_;
  const char* name_;
  mutable PyObject* found_ = nullptr;
};

// The instance of gantry.Error's subclass that stands for `error`.
nb::object exception_for(const Error& error);
void set_python_error(const Error& error) noexcept;
// Raises gantry.InvalidArgumentError. The format is PyUnicode_FromFormat's.
[[noreturn]] void refuse(const char* format, ...);

}  // namespace gantry::python
