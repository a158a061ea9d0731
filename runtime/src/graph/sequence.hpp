// An array of commands as its backend has it; see gantry_device_table::prepare.
//
// A replay may be held back while later ones are queued with other arguments. So a change waits
// here until the replay that it was made for reaches the backend.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "device/driver.hpp"
#include "fork_safe_mutex.hpp"
#include "memory/usage.hpp"

namespace gantry::core {

class Sequence final : public Resource {
 public:
  using Command = std::shared_ptr<const gantry_command>;

  Sequence(const Driver& driver, std::vector<Command> commands);
  ~Sequence() override;

  // Replays are numbered in rising order.
  void change(std::uint64_t replay, std::uint32_t index, Command command);
  // `queue` is the backend's. Calls never overlap.
  void submit(std::uint64_t replay, void* queue);

 private:
  struct Change {
    std::uint64_t replay;
    std::uint32_t index;
    Command command;
  };

  void apply_changes(std::uint64_t replay);

  const Driver& driver_;
  void* prepared_ = nullptr;
  std::vector<Command> owners_;
  std::vector<gantry_command> commands_;
  std::vector<std::uint32_t> changed_;  // Those that the backend has not heard of.
  ForkSafeMutex mutex_;                 // Guards the next.
  std::deque<Change> waiting_;
};

}  // namespace gantry::core
