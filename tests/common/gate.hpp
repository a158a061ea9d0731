// Holds a stream's work back until a test lets it go.
#pragma once

#include <atomic>
#include <memory>

#include "gantry/stream.hpp"

namespace gantry::test {

// It opens at the latest when it is destroyed, so declare it after the stream.
class Gate {
 public:
  Gate() = default;
  // Queues a callback that waits.
  explicit Gate(const Stream& stream) {
    stream.call([pass = waiter()](const Error*) { pass(); });
  }
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  void open() const {
    *is_open_ = true;
    is_open_->notify_all();
  }

  struct Waiter {
    void operator()() const { is_open->wait(false); }
    std::shared_ptr<std::atomic<bool>> is_open;
  };
  Waiter waiter() const { return {is_open_}; }

 private:
  std::shared_ptr<std::atomic<bool>> is_open_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace gantry::test
