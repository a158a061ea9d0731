// A stream's work: a backend's queue, and the steps held back in front of it.
//
// Steps are numbered. Normally each goes straight to the backend. One that the backend cannot run
// without blocking (a callback, a wait for another stream, a copy of pageable memory) is held, and
// so is all that follows it, until a worker thread gets to it. No driver is ever asked to wait for
// something that only the host can bring about.
//
// A step that is refused keeps its number and its resources, since a part of it may have been
// queued. A failure is kept until the next `wait`. Other objects may keep a queue after it is
// closed, and even after its device is; it then answers that everything has completed.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <thread>

#include "device/driver.hpp"
#include "failure.hpp"
#include "gantry/support/spin_lock.hpp"
#include "memory/usage.hpp"
#include "stream/report.hpp"

namespace gantry::core {

// A point in a queue, whose lock guards it. It does not outlive the queue's closing.
struct Mark {
  Mark(const Driver& owner, bool timed) : driver(owner), is_timed(timed) {}
  Mark(const Mark&) = delete;
  Mark& operator=(const Mark&) = delete;
  ~Mark();

  const Driver& driver;
  const bool is_timed;
  Serial serial = 0;
  void* handle = nullptr;        // Null while it is held, or if the backend failed to make it.
  std::optional<Error> failure;  // Set when it is reached.
};

// The device's time between two timed marks that have been reached.
double seconds_between(const Mark& start, const Mark& end);

class QueueTrace;

class Queue : public std::enable_shared_from_this<Queue> {
 public:
  // The objects that a step uses. Null entries are skipped.
  using Resources = std::span<Resource* const>;
  // Gets the failure so far, or null. What it throws is a failure of the queue.
  using Action = std::function<void(const Error*)>;

  // What a trace calls a step that is no command.
  struct Label {
    std::string_view name;
    std::uint64_t bytes = 0;  // That it copies.
  };

  enum class Role {
    Stream,
    Adopted,   // The host adds work of its own.
    Blocking,  // Its caller waits at once, so nothing is gained by holding a transfer.
  };

  // Make one with a lock that held steps may want. Its thread then does not wait for such steps of
  // its own accord: not for the backlog, nor for the memory that they keep.
  class Obstruction {
   public:
    Obstruction();
    ~Obstruction();
    Obstruction(const Obstruction&) = delete;
    Obstruction& operator=(const Obstruction&) = delete;
  };

  // Steps that one thread adds during an Obstruction. Call `await_backlog` after that.
  class Burst {
   public:
    // They follow `last`, which in the end is set to the last of them.
    Burst(Queue& queue, Use& last);
    ~Burst();
    Burst(const Burst&) = delete;
    Burst& operator=(const Burst&) = delete;

   private:
    Queue& queue_;
    Use& last_;
  };

  Queue(const Driver& driver, Pool& pool, Printer& printer, BackendHandle handle, Role role);
  ~Queue();
  // Waits for the work, stops the worker and destroys the backend's queue.
  void close() noexcept;

  void* handle() const { return handle_; }
  bool is_closed() const { return is_closed_.load(std::memory_order_acquire); }
  bool has_completed(Serial serial) const {
    return completed_.load(std::memory_order_acquire) >= serial;
  }
  static bool is_worker_thread();
  // False on a thread that held steps may be waiting for.
  static bool may_await_held_steps();

  void submit(const gantry_command& command, Resources resources);
  // A launch of a kernel that reports; `report` is the argument for its buffer.
  void submit(const gantry_command& command, Resources resources,
              const std::shared_ptr<const gantry_kernel_info>& kernel, gantry_region& report);
  // Runs `action`, which adds work to `handle()`, where `submit` could be called. It counts
  // as `weight` steps.
  void submit_through(Action action, Resources resources, std::string_view name, Serial weight = 1);
  // The same, unless that would hold the action or trace it; then it does nothing and returns
  // false.
  bool submit_through_now(const Action& action, Resources resources);
  // Runs `action` on the worker, after all earlier work has completed.
  void call(Action action, Resources resources = {}, Label label = {"host callback", 0});
  // Holds later work until another queue has got that far.
  void follow(const Use& use);
  std::shared_ptr<Mark> mark(bool timed);
  void fail(const Error& error);

  // Waits for everything, the host's own work included. Throws the failure, and forgets it.
  void wait();
  // These two throw a failure that may have touched the step, and keep it.
  void wait_until(Serial serial);
  void wait_until(const Mark& mark);
  // These wait without throwing: for every step, or for those that are not held.
  void drain();
  void finish_submitted();
  // Waits if that step is many thousands ahead of the work.
  void await_backlog(Serial serial);
  // Submits what is held. From then on, the host may add work of its own.
  void share_with_host();

  // Finds out, without waiting, how far the work has come.
  void poll();
  bool query();
  bool query(const Mark& mark);

  void before_fork();
  void after_fork_in_parent();
  void after_fork_in_child();  // The worker is gone.

 private:
  using Lock = std::unique_lock<support::SpinLock>;

  struct HeldStep {
    Serial serial;
    bool runs_on_host;  // If not, it adds work to the backend's queue.
    Action action;
  };

  // queue.cpp: adding steps.
  Lock lock_usable();
  void begin_step(Resources resources);
  void end_step(Lock& lock) noexcept;
  void await_backlog(Lock& lock);
  void push(const gantry_command& command, Resources resources = {});
  Report& report_for(Lock& lock, const Report::Kernel& kernel);
  void hold(bool runs_on_host, Action action);
  std::shared_ptr<Mark> push_mark(bool timed);
  void close_reports();
  void work();
  void run_held_step(Lock& lock);

  // progress.cpp: following them.
  Serial last_submitted() const { return held_.empty() ? queued_ : held_.front().serial - 1; }
  void await_submission(Lock& lock, Serial serial);
  void finish(Lock& lock, Serial serial, bool even_if_completed = false);
  bool check_mark(Lock& lock, const Mark& mark, bool wait);
  void await_mark(Lock& lock, const Mark& mark);
  void check_marks(Lock& lock);
  void advance(Serial serial) noexcept;
  void note_failure(const Error& error, Serial since);
  const Error* failure_at(Serial serial) const;

  const Driver& driver_;
  Pool& pool_;
  Printer& printer_;
  void* const handle_;
  BackendHandle owned_;  // The same, until it is closed.
  const bool holds_transfers_;
  std::unique_ptr<QueueTrace> trace_;  // Null if nothing is traced.
  std::atomic<Serial> completed_ = 0;
  std::atomic<bool> is_closed_ = false;

  // Guards the rest, and keeps the backend's `submit` and `mark` apart. It is seldom contended, and
  // std::mutex would add a twentieth to a small launch on the CPU.
  support::SpinLock mutex_;
  std::condition_variable_any progressed_;
  std::condition_variable_any work_arrived_;
  bool is_shared_;
  Serial queued_ = 0;
  Serial last_checkpoint_ = 0;
  std::list<HeldStep> held_;  // The first stays here while it runs.
  bool is_running_step_ = false;
  bool is_finishing_ = false;
  std::list<std::shared_ptr<Mark>> marks_;  // Those not yet reached.
  std::list<Report> open_reports_;
  std::list<Report> closed_reports_;
  std::optional<Error> failure_;
  Serial failed_since_ = 0;  // The first step that the failure may have touched.
  std::thread worker_;       // Started when a step is first held.
};

}  // namespace gantry::core
