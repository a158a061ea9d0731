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

// What both kinds of launch have: packed arguments, and units on three axes.
class LaunchTask {
 public:
  std::uint64_t unit_count() const { return unit_counts[0] * unit_counts[1] * unit_counts[2]; }
  float nanoseconds_per_unit() const { return kernel->nanoseconds_per_item() * items_per_unit; }
  void record_nanoseconds_per_unit(float measured) const {
    kernel->record_nanoseconds_per_item(measured / items_per_unit);
  }

 protected:
  explicit LaunchTask(const gantry_launch_command& command);

  void divide_into_groups(const gantry_range& range);
  std::array<std::uint64_t, 3> coordinates_of(std::uint64_t unit) const;

  Kernel* kernel;
  std::uint64_t local_bytes;
  llvm::SmallVector<std::uint64_t, 24> arguments;
  std::array<std::uint64_t, 3> unit_counts{};
  float items_per_unit = 1;
};

// A unit is a work-group or, for a kernel that does not use groups, one vector of work-items.
class CompiledTask : public LaunchTask {
 public:
  CompiledTask(const gantry_launch_command& command, unsigned threads);

  void run(Units units, Workspace& workspace) const;

 private:
  void run_row(Units x, std::uint64_t y, std::uint64_t z, std::byte* memory) const;

  Geometry geometry_{};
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
