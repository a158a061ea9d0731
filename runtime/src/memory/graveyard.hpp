// Keeps released resources until the work that uses them has completed.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

#include "memory/usage.hpp"

namespace gantry::core {

class Graveyard {
 public:
  Graveyard() = default;
  Graveyard(const Graveyard&) = delete;
  Graveyard& operator=(const Graveyard&) = delete;
  ~Graveyard();

  void bury(std::unique_ptr<Resource> resource) noexcept;

  // A resource that is buried when its last owner goes. The graveyard outlives those owners.
  template <typename T>
  std::shared_ptr<T> share(std::unique_ptr<T> resource) {
    return {resource.release(), [this](T* released) { bury(std::unique_ptr<T>(released)); }};
  }

  // Destroys those that are idle.
  void sweep() {
    if (count_.load(std::memory_order_relaxed) != 0) sweep_now();
  }

  void before_fork() { mutex_.lock(); }
  void after_fork() { mutex_.unlock(); }

 private:
  void sweep_now();

  std::mutex mutex_;
  Resource* buried_ = nullptr;  // It owns them. The latest comes first.
  std::atomic<std::size_t> count_ = 0;
  std::size_t survivors_ = 0;  // Of the last sweep.
};

}  // namespace gantry::core
