#include "codegen/width.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "kernel_abi.hpp"

namespace gantry::cpu {
namespace {

using ir::Op;

// The estimates are rough, so the usual choice stands unless another is better by this factor.
constexpr double kClearGain = 1.5;

// Rough cycles for sixteen work-items, run in lanes and run one at a time. A loop counts eight
// times.
class CostEstimate {
 public:
  CostEstimate(const Subject& subject, unsigned axis) : subject_(subject), axis_(axis) {
    add_block(subject.kernel.body, 1, 1);
  }

  double in_lanes = 0;
  double one_at_a_time = 0;
  std::size_t vector_instructions = 0;
  std::size_t longest_access = 0;  // In scalars, of those that need shuffles.
  std::size_t longest_access_bytes = 0;
  bool walks_rows = false;

 private:
  static constexpr double kItems = 16;
  static constexpr double kIterations = 8;
  static constexpr double kScalar = 0.25;
  static constexpr double kVector = 0.5;
  static constexpr double kGather = 24;
  static constexpr double kScatter = 40;
  static constexpr double kUnpredictableChoice = 3;
  static constexpr double kLanesBusyInDivergentLoop = 0.5;

  ir::Step step_of(ir::Value value) const { return subject_.variation.along(axis_, value); }

  void add_block(const ir::Block& block, double runs, double busy) {
    for (const ir::Instruction& instruction : block.instructions) {
      add_instruction(instruction, runs, busy);
      const bool is_loop = instruction.op == Op::Loop;
      const bool diverges = is_loop && std::ranges::any_of(exits_of(instruction), [&](auto* exit) {
                              return !step_of(exit->operands[0]).is_uniform();
                            });
      for (const ir::Block& nested : instruction.blocks) {
        add_block(nested, is_loop ? runs * kIterations : runs,
                  diverges ? kLanesBusyInDivergentLoop : busy);
      }
    }
  }

  void add_instruction(const ir::Instruction& instruction, double runs, double busy) {
    if (instruction.operands.empty()) return;
    const ir::Step first = step_of(instruction.operands[0]);
    const bool varies = std::ranges::any_of(
        instruction.operands, [&](ir::Value operand) { return step_of(operand).is_varying(); });
    const bool is_access = is_memory_access(instruction.op);
    const bool is_scattered = is_access && !first.has_stride();
    const bool is_choice = instruction.op == Op::Select || instruction.op == Op::If;

    const bool folds_into_address = instruction.op == Op::Offset ||
                                    instruction.op == Op::SignExtend ||
                                    instruction.op == Op::ZeroExtend;
    const double scattered = instruction.op == Op::Store ? kScatter : kGather;
    in_lanes += runs / busy * (is_scattered ? scattered : varies ? kVector : kScalar);
    if (!folds_into_address)
      one_at_a_time += runs * kItems * (is_choice && varies ? kUnpredictableChoice : kScalar);
    vector_instructions += is_scattered ? 16 : varies ? 1 : 0;
    if (is_access && !first.is_uniform() && moved_values(instruction).size() > 1) {
      longest_access = std::max(longest_access, moved_values(instruction).size());
      const std::size_t size = byte_size(subject_.kernel.type_of(moved_values(instruction)[0]));
      longest_access_bytes =
          std::max(longest_access_bytes, moved_values(instruction).size() * size);
      const bool is_table =
          subject_.kernel.type_of(instruction.operands[0]) == ir::Type::ConstantPointer;
      walks_rows |= is_scattered && runs > 1 && !is_table;
    }
  }

  const Subject& subject_;
  unsigned axis_;
};

// The most registers that varying values fill at once, with one register of lanes.
class RegisterPressure {
 public:
  explicit RegisterPressure(const Subject& subject) : lives_(subject.kernel.types.size()) {
    visit(subject.kernel.body);
    std::vector<int> changes(now_ + 2);
    for (std::size_t i = 0; i < lives_.size(); ++i) {
      const auto value = static_cast<ir::Value>(i);
      const ir::Type type = subject.kernel.type_of(value);
      if (!subject.variation.along(0, value).is_varying() || type == ir::Type::Bool) continue;
      const int registers = type == ir::Type::F64 || type == ir::Type::I64 ? 2 : 1;
      changes[lives_[i].birth] += registers;
      changes[std::max(lives_[i].birth, lives_[i].death)] -= registers;
    }
    std::partial_sum(changes.begin(), changes.end(), changes.begin());
    most = static_cast<unsigned>(std::ranges::max(changes));
  }

  unsigned most = 0;

 private:
  struct Life {
    std::size_t birth = 0;
    std::size_t death = 0;
  };

  void visit(const ir::Block& block) {
    for (const ir::Value parameter : block.parameters) lives_[index_of(parameter)].birth = now_;
    for (const ir::Instruction& instruction : block.instructions) {
      const std::size_t start = ++now_;
      for (const ir::Value operand : instruction.operands) lives_[index_of(operand)].death = now_;
      for (const ir::Block& nested : instruction.blocks) visit(nested);
      if (instruction.op == Op::Loop) {
        // What comes from outside a loop is needed until its last iteration.
        for_each_use(instruction, [&](ir::Value used) {
          if (lives_[index_of(used)].birth < start) lives_[index_of(used)].death = now_;
        });
      }
      for (const ir::Value result : instruction.results) lives_[index_of(result)].birth = now_;
    }
    ++now_;
    for (const ir::Value yielded : block.yields) lives_[index_of(yielded)].death = now_;
  }

  std::vector<Life> lives_;
  std::size_t now_ = 0;
};

// Several registers of lanes give the processor independent work while one waits for a result, and
// share the scalar work between more work-items. That is worth some spills, but not many.
unsigned registers_in_flight(const Subject& subject, const Target& target,
                             const CostEstimate& cost) {
  constexpr unsigned kMostInFlight = 4;
  constexpr std::size_t kMostVectorInstructions = 2000;  // Bounds compile time and code size.
  // Each row is a stream of its own, and too many streams evict each other's cache lines.
  if (cost.walks_rows) return 1;
  // A kernel with little to compute waits for memory, and an access of many cache lines is loaded
  // in an order that the processor's prefetcher cannot follow.
  constexpr double kLittleWork = 32;
  if (cost.in_lanes < kLittleWork && cost.longest_access_bytes >= 16) return 1;
  // With next to nothing, even a store of bytes should be a whole line, which can bypass the cache.
  if (cost.in_lanes < kLittleWork / 4) return kMaxWidth / register_width(target);
  const unsigned room = target.isa == Isa::Avx512 ? 80 : 48;
  const std::size_t pressure = RegisterPressure{subject}.most + cost.longest_access;
  unsigned registers = kMostInFlight;
  while (registers > 1 && (registers * pressure > room ||
                           registers * cost.vector_instructions > kMostVectorInstructions)) {
    registers /= 2;
  }
  return registers;
}

// Whether the launch is known to have enough work-items in a row on this axis to fill some lanes.
bool is_long(const Subject& subject, unsigned axis) {
  if (subject.knows(GANTRY_FACT_LOCAL_SIZE)) return subject.facts.local_size[axis] >= 8;
  if (axis == 0) return !subject.knows(GANTRY_FACT_SHORT_X);
  return subject.knows(axis == 1 ? GANTRY_FACT_LONG_Y : GANTRY_FACT_LONG_Z);
}

}  // namespace

unsigned choose_lane_axis(const Subject& subject) {
  unsigned best = 0;
  double to_beat = is_long(subject, 0) ? CostEstimate{subject, 0}.in_lanes / kClearGain : HUGE_VAL;
  for (const unsigned axis : {1, 2}) {
    const double cost = is_long(subject, axis) ? CostEstimate{subject, axis}.in_lanes : HUGE_VAL;
    if (cost < to_beat) {
      best = axis;
      to_beat = cost;
    }
  }
  return best;
}

unsigned choose_width(const Subject& subject, const Target& target) {
  if (!target.use_simd) return 1;
  const CostEstimate cost{subject, 0};
  if (cost.one_at_a_time * kClearGain < cost.in_lanes) return 1;

  const unsigned narrowest = register_width(target);
  unsigned width = std::min(narrowest * registers_in_flight(subject, target, cost), kMaxWidth);
  if (!subject.info.uses_groups) return width;
  if (!subject.knows(GANTRY_FACT_LOCAL_SIZE)) return narrowest;
  const unsigned row = subject.facts.local_size[0];
  while (width > narrowest && row % width != 0) width /= 2;
  return std::min(width, std::bit_ceil(row));
}

}  // namespace gantry::cpu
