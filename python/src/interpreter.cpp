#include "interpreter.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdarg>
#include <mutex>
#include <thread>

#include "convert.hpp"

namespace gantry::python {
namespace {

using namespace std::chrono_literals;

struct Posted {
  std::function<void()> task;
  Posted* next;
};

// These belong to the process, as the interpreter does. None has a lock that a fork could strand.
std::atomic<Posted*> newest_posted = nullptr;
std::atomic<int> lease_count = 0;
std::atomic<bool> exit_has_begun = false;

void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void await_leases() {
  exit_has_begun = true;
  while (lease_count > 0) {
    unlocked([] { std::this_thread::sleep_for(1ms); });
    check_signals();
  }
  deliver_posted();
}

class Latch {
 public:
  void open() {
    const std::lock_guard lock(mutex_);
    is_open_ = true;
    opened_.notify_one();
  }
  bool wait_for(std::chrono::milliseconds limit) {
    std::unique_lock lock(mutex_);
    return opened_.wait_for(lock, limit, [&] { return is_open_; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  bool is_open_ = false;
};

}  // namespace

Unlocked::~Unlocked() {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    // An interpreter that has exited ends a daemon thread by unwinding it, which from here would
    // abort the process.
    while (true) pause();
  }
  if (newest_posted.load(std::memory_order_relaxed) != nullptr) deliver_posted();
}

void post(std::function<void()> task) {
  auto* const posted = new Posted{std::move(task), newest_posted.load()};
  while (!newest_posted.compare_exchange_weak(posted->next, posted)) continue;
}

void deliver_posted() noexcept {
  const nb::error_scope raised_already;
  while (Posted* newest = newest_posted.exchange(nullptr)) {
    Posted* oldest = nullptr;
    while (newest != nullptr) oldest = std::exchange(newest, std::exchange(newest->next, oldest));
    while (oldest != nullptr) {
      const std::unique_ptr<Posted> posted(std::exchange(oldest, oldest->next));
      posted->task();
    }
  }
}

Lent lend(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* lent) { post([lent] { Py_DECREF(lent); }); }};
}

void post_call(const Lent& receiver, std::function<nb::tuple()> make_arguments) {
  post([receiver, make_arguments = std::move(make_arguments)] {
    try {
      nb::handle(receiver.get())(*make_arguments());
    } catch (nb::python_error& error) {
      error.discard_as_unraisable(receiver.get());
    }
  });
}

InterpreterLease::InterpreterLease() {
  ++lease_count;
  if (!exit_has_begun) return;
  --lease_count;
  throw Error(GANTRY_ERROR_UNAVAILABLE, "Python is exiting, and can no longer be called back");
}

InterpreterLease::~InterpreterLease() { --lease_count; }

bool is_exiting() { return exit_has_begun; }

void watch_interpreter() {
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(await_leases));
  pthread_atfork(nullptr, nullptr, [] { lease_count = 0; });  // Callbacks run only in the parent.
}

void wait_interruptibly(std::function<void()> wait) {
  if (gettid() != getpid()) return;
  const auto done = std::make_shared<Latch>();
  std::thread([wait = std::move(wait), done]() mutable {
    try {
      std::exchange(wait, nullptr)();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the real wait reports it.
    }
    done->open();
  }).detach();
  while (!unlocked([&] { return done->wait_for(20ms); })) check_signals();
}

nb::handle Import::get() const {
  if (found_ == nullptr) found_ = nb::getattr(nb::module_::import_(module_), name_).release().ptr();
  return found_;
}

nb::object exception_for(const Error& error) {
  static constinit const Import for_status{"gantry._errors", "for_status"};
  return for_status(static_cast<int>(error.status()), to_str(error.what()));
}

void set_python_error(const Error& error) noexcept {
  try {
    const nb::object exception = exception_for(error);
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
  } catch (nb::python_error& other) {
    other.restore();
  }
}

void refuse(const char* format, ...) {
  std::va_list values;
  va_start(values, format);
  const auto message = nb::steal<nb::str>(PyUnicode_FromFormatV(format, values));
  va_end(values);
  if (!message.is_valid()) throw nb::python_error();
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, text_from(message));
}

}  // namespace gantry::python
