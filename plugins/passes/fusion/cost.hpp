// Estimates of time, which decide whether moving one kernel into another pays.
#pragma once

#include "gantry/c/device_info.h"
#include "gantry/ir/module.hpp"

namespace gantry::fusion {

// Stands for the length of a loop that cannot be counted.
inline constexpr double kGuessedTrips = 32;

// In simple instructions, without those of its blocks.
double cost_of(const ir::Instruction& instruction);

// A typical device of one kind. Times are in its clock cycles.
class Machine {
 public:
  explicit Machine(gantry_device_kind kind);

  double time_to_compute(double instructions, double work_items) const;
  // For one more launch, and for moving that many bytes to or from memory.
  double time_apart(double bytes) const;

 private:
  double lanes_;
  double bytes_per_cycle_;
};

}  // namespace gantry::fusion
