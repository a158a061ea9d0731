#include "execution/threads.hpp"

#include <csignal>
#include <system_error>

#include "gantry/error.hpp"

namespace gantry::cpu {

void Threads::start(std::function<void()> body) {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&blocked, fault);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &blocked);

  Thread& thread = threads_.emplace_back(Thread{std::move(body)});
  const auto run = [](void* started) -> void* {
    pthread_setname_np(pthread_self(), "gantry-cpu");
    static_cast<Thread*>(started)->body();
    return nullptr;
  };
  const int failure = pthread_create(&thread.handle, &attributes, run, &thread);
  pthread_attr_destroy(&attributes);
  if (failure != 0) {
    threads_.pop_back();
    throw Error(GANTRY_ERROR_OUT_OF_MEMORY, "cannot start a worker thread (lower num_threads): " +
                                                std::generic_category().message(failure));
  }
}

void Threads::join() {
  for (const Thread& thread : threads_) pthread_join(thread.handle, nullptr);
  threads_.clear();
}

}  // namespace gantry::cpu
