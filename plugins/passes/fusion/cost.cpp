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

Machine::Machine(gantry_device_kind kind)
    : lanes_(kind == GANTRY_DEVICE_CPU ? 128 : 8192),
      bytes_per_cycle_(kind == GANTRY_DEVICE_CPU ? 32 : 1024) {}

double Machine::time_to_compute(double instructions, double work_items) const {
  return instructions / std::min(work_items, lanes_);
}

double Machine::time_apart(double bytes) const {
  constexpr double kLaunchCycles = 2000;
  return kLaunchCycles + (bytes / bytes_per_cycle_);
}

}  // namespace gantry::fusion
