#include "fusion/cost.hpp"

#include <algorithm>

#include "gantry/ir/walk.hpp"

namespace gantry::fusion {

double cost_of(const ir::Instruction& instruction) {
  using ir::Op;
  const Op op = instruction.op;
  if (ir::is_memory_access(op))
    return static_cast<double>(ir::moved_values(instruction).size() + 1);
  if (ir::is_division(op) || op == Op::FloatDiv) return 8;
  if (op == Op::Builtin) return 16;
  const bool is_free = instruction.operands.empty() || op == Op::Offset || op == Op::Bitcast ||
                       (op >= Op::Truncate && op <= Op::ZeroExtend);
  return is_free ? 0 : 1;
}

double cost_of_scattered_loads(const Footprint& footprint, std::uint32_t axis) {
  constexpr Wide kCacheLine = 64;
  constexpr double kCostOfLine = 32;
  double cost = 0;
  for (const Access& access : footprint.accesses) {
    if (!access.reads || !access.offset) continue;
    const Term* term = access.offset->find({Symbol::Kind::GlobalId, axis});
    if (term != nullptr && magnitude(term->coefficient) > kCacheLine) {
      cost += kCostOfLine * access.count.value_or(kGuessedTrips);
    }
  }
  return cost;
}

Machine::Machine(gantry_device_kind kind)
    : lanes_(kind == GANTRY_DEVICE_CPU ? 128 : 8192),
      ready_lanes_(kind == GANTRY_DEVICE_CPU ? 16 : lanes_),
      bytes_per_cycle_(kind == GANTRY_DEVICE_CPU ? 32 : 1024) {}

double Machine::time_to_compute(double instructions, double work_items) const {
  constexpr double kWakingCycles = 2000;
  return std::min(instructions / std::min(work_items, ready_lanes_),
                  kWakingCycles + (instructions / std::min(work_items, lanes_)));
}

double Machine::time_apart(double bytes) const {
  constexpr double kLaunchCycles = 500;
  return kLaunchCycles + (bytes / bytes_per_cycle_);
}

}  // namespace gantry::fusion
