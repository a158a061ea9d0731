// Launches, as tasks.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <cstdint>

#include "execution/kernel.hpp"
#include "execution/memory.hpp"
#include "gantry/plugin/command.h"

namespace gantry::cpu {

// A task's units from `begin` up to `end`.
struct Units {
  std::uint64_t begin;
  std::uint64_t end;
};

// What a device has to run a launch with.
struct Capacity {
  unsigned threads;
  std::uint64_t cache_bytes;
};

// What a task is expected to take.
struct Forecast {
  std::uint64_t units;
  float nanoseconds;
  bool is_sure;  // Or if it is not, other threads could not help.
};

// What both kinds of launch have: packed arguments, and units on three axes.
class LaunchTask {
 public:
  std::uint64_t unit_count() const { return all_units; }
  Forecast forecast() const {
    return {all_units, kernel->nanoseconds_per_item() * all_items,
            all_units == 1 || kernel->has_steady_pace()};
  }
  void record_nanoseconds_per_unit(float measured) const {
    kernel->record_nanoseconds_per_item(measured * static_cast<float>(all_units) / all_items);
  }

 protected:
  explicit LaunchTask(const gantry_launch_command& command);

  void divide(const std::array<std::uint64_t, 3>& counts, std::uint64_t items_per_unit);
  template <typename Local>
  void divide_into_groups(const std::uint64_t* global, const Local* local);
  std::array<std::uint64_t, 3> coordinates_of(std::uint64_t unit) const;

  Kernel* kernel;
  std::uint64_t local_bytes;
  std::uint64_t buffer_bytes = 0;
  std::array<std::uint64_t, 3> unit_counts;
  std::uint64_t all_units;
  float all_items;
  llvm::SmallVector<std::uint64_t, 24> arguments;
};

// A unit is a work-group or, for a kernel that does not use groups, one vector of work-items.
class CompiledTask : public LaunchTask {
 public:
  CompiledTask(const gantry_launch_command& command, const Capacity& capacity);

  // The thread is in a KernelFloatEnvironment.
  void run(Units units, Workspace& workspace) const;

 private:
  void run_row(Units x, std::uint64_t y, std::uint64_t z, std::byte* memory) const;

  Geometry geometry_;
  std::uint64_t storage_bytes_ = 0;
  std::uint64_t unit_width_ = 0;  // If the kernel does not use groups.
};

// A unit is a work-group, for which the host's function is called once.
class FunctionTask : public LaunchTask {
 public:
  explicit FunctionTask(const gantry_launch_command& command);

  void run(Units units, Workspace& workspace) const;

 private:
  llvm::SmallVector<void*> argument_addresses(std::byte* local_memory) const;

  gantry_range range_;
};

}  // namespace gantry::cpu
