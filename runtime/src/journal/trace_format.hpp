// The pieces of a trace, in the JSON Trace Event Format that Perfetto and chrome://tracing read.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace gantry::core {

// A row of the timeline. The format calls it a thread, and its group a process.
struct Track {
  // Ids from here on are free for devices and queues: Linux gives none to a process or a thread.
  static constexpr std::uint32_t kFirstFreeId = 1U << 23;

  static std::shared_ptr<const Track> of_this_thread();

  // The events that name the track and its group.
  std::string declaration() const;

  std::uint32_t group_id;
  std::string group_name;
  std::uint32_t id;
  std::string name;
};

// Something that took time, with the facts that a viewer shows when it is selected.
class Slice {
 public:
  Slice(std::string_view category, std::string_view name);

  Slice& with(std::string_view key, std::string_view text);
  Slice& with(std::string_view key, std::uint64_t number);
  Slice& with(std::string_view key, std::span<const std::uint64_t> numbers);

  std::string event(const Track& track, std::chrono::nanoseconds start,
                    std::chrono::nanoseconds duration) const;

 private:
  Slice& with_json(std::string_view key, std::string_view value);

  std::string heading_;
  std::string facts_;
};

}  // namespace gantry::core
