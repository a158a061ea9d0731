#include "device/process.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <thread>
#include <tuple>
#include <vector>

#include "device/device.hpp"
#include "fork_safe_mutex.hpp"

namespace gantry::core::process {
namespace {

struct State {
  std::mutex mutex;  // Never held while a backend is called.
  std::vector<Device*> devices;
  std::map<const gantry_device_table*, pid_t> first_used_by;  // A table stands for its backend.
  std::set<const gantry_device_table*> opened;
  std::vector<void*> abandoned;
  std::atomic<int> detached_tasks = 0;
  int fork_delays = 0;
  int waiting_forks = 0;  // No delay starts while there is one, or it might wait for ever.
  std::condition_variable delays_changed;
};

std::atomic<bool> exiting = false;

void watch_forks();

// Never destroyed, as the host's own destructors may come later.
State& state() {
  static State* const instance = [] {
    watch_forks();
    return new State;
  }();
  return *instance;
}

// The handlers are registered several times, and only the outermost pair acts.
thread_local int fork_handler_depth = 0;
// A compiler may itself fork, to run a tool.
thread_local bool is_delaying_forks = false;

void before_fork() {
  if (fork_handler_depth++ != 0) return;
  std::unique_lock lock(state().mutex);
  ++state().waiting_forks;
  state().delays_changed.wait(lock, [] { return is_delaying_forks || state().fork_delays == 0; });
  --state().waiting_forks;
  lock.release();
  for (Device* device : state().devices) device->before_fork();
}

void after_fork_in_parent() {
  if (--fork_handler_depth != 0) return;
  for (Device* device : state().devices) device->after_fork_in_parent();
  state().delays_changed.notify_all();
  state().mutex.unlock();
}

void after_fork_in_child() {
  if (--fork_handler_depth != 0) return;
  ForkSafeMutex::free_all();
  for (Device* device : state().devices) device->after_fork_in_child();
  state().detached_tasks = state().waiting_forks = 0;
  state().fork_delays = is_delaying_forks ? 1 : 0;
  std::construct_at(&state().delays_changed);
  state().mutex.unlock();
}

void watch_forks() { pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child); }

void finish_queued_work() {
  std::vector<std::shared_ptr<Queue>> queues;
  {
    const std::lock_guard lock(state().mutex);
    for (const Device* device : state().devices) {
      if (!device->driver().may_clean_up()) continue;
      std::ranges::move(device->queues(), std::back_inserter(queues));
    }
  }
  for (const auto& queue : queues) queue->drain();
  while (const int tasks = state().detached_tasks) state().detached_tasks.wait(tasks);
}

void save_traces() {
  std::set<std::shared_ptr<Trace>> traces;
  {
    const std::lock_guard lock(state().mutex);
    for (const Device* device : state().devices) {
      if (const auto& trace = device->setup().journal().trace()) traces.insert(trace);
    }
  }
  for (const auto& trace : traces) trace->save_news();
}

void at_exit() {
  finish_queued_work();
  save_traces();
  exiting = true;
}

// A driver may add exit handlers long after it was opened, and those run before Gantry's. The main
// thread's thread-local objects are destroyed before any of them.
void finish_before_exit_handlers() {
  struct Finisher {
    ~Finisher() { finish_queued_work(); }
  };
  if (gettid() != getpid()) return;
  thread_local const Finisher finisher;
}

}  // namespace

void add(Device& device) {
  const Backend& backend = device.driver().backend();
  note_started(backend);
  finish_before_exit_handlers();
  std::unique_lock lock(state().mutex);
  const bool is_first = state().opened.insert(backend.factory.device).second;
  lock.unlock();
  if (is_first) {
    // Handlers that are registered later run earlier, so these come before the backend's own.
    std::ignore = std::atexit(at_exit);
    watch_forks();
  }
  lock.lock();
  state().devices.push_back(&device);
}

void remove(Device& device) {
  const std::lock_guard lock(state().mutex);
  std::erase(state().devices, &device);
}

bool is_exiting() { return exiting.load(std::memory_order_relaxed); }

void abandon(void* object) noexcept {
  const std::lock_guard lock(state().mutex);
  attempt([&] { state().abandoned.push_back(object); });
}

void note_started(const Backend& backend) {
  const std::lock_guard lock(state().mutex);
  state().first_used_by.emplace(backend.factory.device, getpid());
}

void check_not_inherited(const Backend& backend) {
  if ((backend.device.traits & GANTRY_TRAIT_SURVIVES_FORK) != 0) return;
  const std::lock_guard lock(state().mutex);
  const auto entry = state().first_used_by.find(backend.factory.device);
  if (entry != state().first_used_by.end() && entry->second != getpid()) {
    Driver::refuse_after_fork(backend);
  }
}

// An inner one must not give way to a fork, which is waiting for the outer one.
ForkDelay::ForkDelay() : is_outermost_(!is_delaying_forks) {
  if (!is_outermost_) return;
  std::unique_lock lock(state().mutex);
  state().delays_changed.wait(lock, [] { return state().waiting_forks == 0; });
  ++state().fork_delays;
  is_delaying_forks = true;
}

ForkDelay::~ForkDelay() {
  if (!is_outermost_) return;
  const std::lock_guard lock(state().mutex);
  is_delaying_forks = false;
  --state().fork_delays;
  state().delays_changed.notify_all();
}

void run_detached(std::function<void()> task) noexcept {
  const auto count_down = [] {
    --state().detached_tasks;
    state().detached_tasks.notify_all();
  };
  ++state().detached_tasks;
  try {
    std::thread([task = std::move(task), count_down] {
      task();
      count_down();
    }).detach();
  } catch (const std::exception&) {
    count_down();  // With no thread to be had, what the task would free is left to the system.
  }
}

}  // namespace gantry::core::process
