// Learns of commands that fail after they were enqueued. Only their events tell: clFinish and later
// commands may succeed.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <mutex>

#include "api.hpp"

namespace gantry::opencl {

// The events of one queue. Commands are numbered from 0, in order.
class Outcomes {
 public:
  explicit Outcomes(const Api& api) : api_(api) {}

  // Takes over the caller's reference.
  void add(cl_event event);
  std::uint64_t count() const;
  // Throws if one of the first `count` commands, which have ended, failed.
  void check_first(std::uint64_t count);
  // The same, but those failures are then forgotten: the driver may well run later commands.
  void settle_first(std::uint64_t count);

 private:
  void collect_ended();

  const Api& api_;
  mutable std::mutex mutex_;
  std::deque<Owned<cl_event>> pending_;
  std::uint64_t ended_ = 0;
  std::map<std::uint64_t, cl_int> failures_;
};

}  // namespace gantry::opencl
