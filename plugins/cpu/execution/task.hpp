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

// A longer task is worth a second thread.
constexpr float kBriefNanoseconds = 5000;

// Copies from `source` or, where that is null, repeats `pattern`. A unit is a block of bytes.
struct MemoryTask {
  static constexpr std::uint64_t kBlock = 16384;

  std::uint64_t unit_count() const { return divide_up(size, kBlock); }
  Forecast forecast() const { return {unit_count(), 500 * static_cast<float>(unit_count()), true}; }
  void run(Units units, Workspace& workspace) const;

  std::byte* destination;
  std::uint64_t size;
  const std::byte* source = nullptr;
  std::array<std::byte, 16> pattern{};
};

// Notes when the queue gets to it.
struct TimestampTask {
  static std::uint64_t unit_count() { return 1; }
  static Forecast forecast() { return {1, 0, true}; }
  void run(Units /*units*/, Workspace& /*workspace*/) const { *time = Clock::now(); }

  std::shared_ptr<Clock::time_point> time;
};

struct TaskList;

// Some short tasks, which one thread runs in a row.
struct SerialTask {
  static std::uint64_t unit_count() { return 1; }
  Forecast forecast() const { return {1, nanoseconds, is_sure}; }
  void record_nanoseconds_per_unit(float measured) const;
  void run(Units units, Workspace& workspace) const;

  std::shared_ptr<const TaskList> list;
  std::size_t first;
  std::size_t count = 0;
  float nanoseconds = 0;  // Expected.
  bool is_sure = true;
};

using Task = std::variant<TimestampTask, CompiledTask, FunctionTask, MemoryTask, SerialTask>;

struct TaskList {
  std::vector<Task> tasks;
};

void make_task(Task& task, const gantry_command& command, const Capacity& capacity);

inline Forecast forecast_of(const Task& task) {
  return std::visit([](const auto& work) { return work.forecast(); }, task);
}

inline void run_whole(const Task& task, Workspace& workspace) {
  std::visit([&](const auto& work) { work.run({0, work.unit_count()}, workspace); }, task);
}

}  // namespace gantry::cpu
