#include "execution/fork_guard.hpp"

#include <pthread.h>

#include <mutex>
#include <vector>

#include "execution/scheduler.hpp"

namespace gantry::cpu {
namespace {

struct Guarded {
  std::mutex mutex;
  std::vector<Scheduler*> schedulers;
};

Guarded& guarded();

void pause_all() {
  guarded().mutex.lock();
  for (Scheduler* scheduler : guarded().schedulers) scheduler->pause_for_fork();
}

template <bool kInChild>
void resume_all() {
  for (Scheduler* scheduler : guarded().schedulers) scheduler->resume_after_fork(kInChild);
  guarded().mutex.unlock();
}

Guarded& guarded() {
  static Guarded* const all = [] {
    pthread_atfork(pause_all, resume_all<false>, resume_all<true>);
    return new Guarded;  // Devices may outlive static objects.
  }();
  return *all;
}

}  // namespace

void guard_across_fork(Scheduler& scheduler) {
  const std::lock_guard lock{guarded().mutex};
  guarded().schedulers.push_back(&scheduler);
}

void release_from_fork_guard(Scheduler& scheduler) {
  const std::lock_guard lock{guarded().mutex};
  std::erase(guarded().schedulers, &scheduler);
}

}  // namespace gantry::cpu
