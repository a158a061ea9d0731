// Background threads that keep out of the host's way.
#pragma once

#include <pthread.h>

#include <functional>
#include <list>

namespace gantry::cpu {

// They block asynchronous signals, so the host's handlers run only on the host's threads.
class Threads {
 public:
  std::size_t size() const { return threads_.size(); }

  void start(std::function<void()> body);
  void join();
  // For the child of a fork, in which the threads do not exist.
  void forget() { threads_.clear(); }

 private:
  struct Thread {
    std::function<void()> body;
    pthread_t handle{};
  };

  std::list<Thread> threads_;
};

}  // namespace gantry::cpu
