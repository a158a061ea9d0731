// Exit and fork. They befall a whole process, so this is the one state that runtimes share.
//
// At exit, queued work is finished while the drivers are still whole; destructors that run later
// leave them alone. A fork waits until each device's records are whole, and in the child each is
// told that its threads are gone.
#pragma once

#include <functional>

#include "registry/factories.hpp"

namespace gantry::core {

class Device;

namespace process {

// Call it once the device is open, so that Gantry's exit and fork handlers run before its driver's.
void add(Device& device);
void remove(Device& device);

bool is_exiting();
// Keeps a pointer to something that can no longer be destroyed.
void abandon(void* object) noexcept;
// Listing devices is enough to start a driver.
void note_started(const Backend& backend);
// Throws if this is a forked child and the parent had started a backend that does not survive it.
void check_not_inherited(const Backend& backend);

// While one lives, a fork by another thread waits. A thread may have several.
class ForkDelay {
 public:
  ForkDelay();
  ~ForkDelay();
  ForkDelay(const ForkDelay&) = delete;
  ForkDelay& operator=(const ForkDelay&) = delete;

 private:
  bool is_outermost_;
};

// Runs `task` on a thread of its own, which exit waits for.
void run_detached(std::function<void()> task) noexcept;

}  // namespace process
}  // namespace gantry::core
