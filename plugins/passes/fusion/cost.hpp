// Estimates of time, which decide whether moving one kernel into another pays.
#pragma once

#include "fusion/footprint.hpp"
#include "gantry/c/device_info.h"
#include "gantry/ir/module.hpp"

namespace gantry::fusion {

// Stands for the length of a loop that cannot be counted.
inline constexpr double kGuessedTrips = 32;

// In simple instructions, without those of its blocks.
double cost_of(const ir::Instruction& instruction);

// What a work-item's loads cost besides, where its neighbours along `axis` load from far away.
double cost_of_scattered_loads(const Footprint& footprint, std::uint32_t axis);

// A typical device of one kind. A cycle is the time that one lane takes for an instruction.
class Machine {
 public:
  explicit Machine(gantry_device_kind kind);

  double time_to_compute(double instructions, double work_items) const;
  // For one more launch, and for moving that many bytes to or from memory.
  double time_apart(double bytes) const;

 private:
  double lanes_;
  double ready_lanes_;  // Those that start without waking other threads.
  double bytes_per_cycle_;
};

}  // namespace gantry::fusion
