// A runtime's trace: the latest events, up to a size, and the file that they are saved to. Any
// thread may use it. It belongs to the process that made it, and records nothing in a forked child.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "journal/log.hpp"
#include "journal/trace_format.hpp"

namespace gantry::core {

class Trace {
 public:
  using Time = std::chrono::nanoseconds;

  // CLOCK_MONOTONIC, which all the processes of a machine share.
  static Time now() { return std::chrono::steady_clock::now().time_since_epoch(); }

  // Throws now if the file could not be written later.
  Trace(std::string path, std::uint64_t max_size, Log log);
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;
  ~Trace();

  bool is_own() const;
  // For a track or a group.
  std::uint32_t new_id() { return next_id_++; }
  void add(std::shared_ptr<const Track> track, const Slice& slice, Time start, Time duration);

  // Replaces the file whole, or throws and leaves it as it was.
  void save();
  // Saves if there are events since the last time, and logs a failure.
  void save_news() noexcept;

 private:
  struct Event {
    std::uint64_t size() const { return sizeof(Event) + json.capacity(); }

    std::shared_ptr<const Track> track;
    std::string json;
  };

  void write_events(std::FILE* file) const;

  const std::string path_;
  const std::uint64_t max_size_;
  const Log log_;
  const pid_t owner_;
  std::atomic<std::uint32_t> next_id_ = Track::kFirstFreeId;
  std::atomic<bool> has_news_ = false;

  std::mutex mutex_;  // Guards the rest.
  std::deque<Event> events_;
  std::uint64_t size_ = 0;
  std::uint64_t dropped_ = 0;
};

}  // namespace gantry::core
