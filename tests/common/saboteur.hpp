// What a test shares with a fake driver, a layer or a wrapper that fails calls on demand.
#pragma once

#include <atomic>

namespace gantry::test {

class Saboteur {
 public:
  // Calls are numbered from 1, and only that one fails.
  void arm(long call) { calls_left_ = call; }
  // Returns whether the call was reached.
  bool disarm() { return calls_left_.exchange(0) <= 0; }
  bool is_armed() const { return calls_left_ > 0; }
  // Asked once by each call that can fail.
  bool strikes() { return calls_left_.fetch_sub(1) == 1; }

  std::atomic<bool> is_lost = false;  // Calls answer as they do after a GPU fault.
  std::atomic<long> live_objects = 0;

 private:
  std::atomic<long> calls_left_ = 0;
};

}  // namespace gantry::test

// Exported by a library that has one.
extern "C" __attribute__((visibility("default"))) gantry::test::Saboteur* gantry_test_saboteur();
