// Commands, as rows of independent units of work that threads can share out.
#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "execution/launch_tasks.hpp"
#include "execution/memory.hpp"

namespace gantry::cpu {

using Clock = std::chrono::steady_clock;

// Copies from `source` or, where that is null, repeats `pattern`. A unit is a block of bytes.
struct MemoryTask {
  static constexpr std::uint64_t kBlock = 16384;

  std::uint64_t unit_count() const { return divide_rounding_up(size, kBlock); }
  static float nanoseconds_per_unit() { return 500; }
  void run(Units units, Workspace& workspace) const;

  std::byte* destination;
  std::uint64_t size;
  const std::byte* source = nullptr;
  std::array<std::byte, 16> pattern{};
};

// Notes when the queue gets to it.
struct TimestampTask {
  static std::uint64_t unit_count() { return 1; }
  static float nanoseconds_per_unit() { return 0; }
  void run(Units /*units*/, Workspace& /*workspace*/) const { *time = Clock::now(); }

  std::shared_ptr<Clock::time_point> time;
};

struct TaskList;

// Some short tasks, which one thread runs in a row.
struct SerialTask {
  // In nanoseconds. A longer task is worth a second thread.
  static constexpr float kLongestMember = 5000;

  static std::uint64_t unit_count() { return 1; }
  float nanoseconds_per_unit() const { return nanoseconds; }
  void record_nanoseconds_per_unit(float measured) const;
  void run(Units units, Workspace& workspace) const;

  std::shared_ptr<const TaskList> list;
  std::size_t first;
  std::size_t count = 0;
  float nanoseconds = 0;  // Expected.
};

using Task = std::variant<CompiledTask, FunctionTask, MemoryTask, TimestampTask, SerialTask>;

struct TaskList {
  std::vector<Task> tasks;
};

Task task_for(const gantry_command& command, unsigned threads);

inline float expected_nanoseconds(const Task& task) {
  return std::visit(
      [](const auto& work) {
        return static_cast<float>(work.unit_count()) * work.nanoseconds_per_unit();
      },
      task);
}

}  // namespace gantry::cpu
