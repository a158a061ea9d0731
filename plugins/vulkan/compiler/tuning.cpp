#include "compiler/tuning.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "gantry/ir/evaluate.hpp"
#include "gantry/ir/gpu/rewrite.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::vulkan {
namespace {

using ir::Block;
using ir::Instruction;
using ir::Op;
using ir::Type;
using ir::Value;

constexpr std::size_t kMostUnrolledTrips = 32;
constexpr std::size_t kMostUnrolledInstructions = 1024;

// Moves to the end of `before` what every iteration computes alike before it can leave.
template <typename IsRepeatable>
void hoist_from(Block& body, Block& before, const IsRepeatable& is_repeatable) {
  std::unordered_set<Value> varying(body.parameters.begin(), body.parameters.end());
  const auto varies = [&](Value value) { return varying.contains(value); };
  bool may_have_left = false;
  for (Instruction& instruction : std::exchange(body.instructions, {})) {
    may_have_left |= instruction.op == Op::BreakIf;
    const bool stays = may_have_left || !is_repeatable(instruction) ||
                       std::ranges::any_of(instruction.operands, varies);
    if (stays) varying.insert(instruction.results.begin(), instruction.results.end());
    (stays ? body : before).instructions.push_back(std::move(instruction));
  }
}

template <typename IsRepeatable>
void hoist_in(Block& block, const IsRepeatable& is_repeatable) {
  for (Instruction& instruction : std::exchange(block.instructions, {})) {
    for (Block& nested : instruction.blocks) hoist_in(nested, is_repeatable);
    if (instruction.op == Op::Loop) hoist_from(instruction.blocks.front(), block, is_repeatable);
    block.instructions.push_back(std::move(instruction));
  }
}

// Runs a loop on those of its values that follow from constants.
class LoopTrial {
 public:
  LoopTrial(const ir::Function& kernel, const ir::Definitions& definitions)
      : kernel_(kernel), definitions_(definitions) {}

  bool ends_within(const Instruction& loop, std::size_t trips) {
    const Block& body = loop.blocks.front();
    enter(body, loop.operands);
    for (std::size_t trip = 0; trip <= trips; ++trip) {
      for (const Instruction& instruction : body.instructions) {
        if (instruction.op == Op::BreakIf && bits_of(instruction.operands.front()) == 1)
          return true;
        if (ir::can_evaluate(instruction.op)) known_[instruction.result()] = outcome(instruction);
      }
      enter(body, body.yields);
    }
    return false;
  }

 private:
  using Bits = std::optional<std::uint64_t>;
  using Known = std::unordered_map<Value, Bits>;

  void enter(const Block& body, const std::vector<Value>& values) {
    Known next;
    for (std::size_t i = 0; i < values.size(); ++i) next[body.parameters[i]] = bits_of(values[i]);
    known_ = std::move(next);
  }

  Bits bits_of(Value value) const {
    const auto found = known_.find(value);
    return found != known_.end() ? found->second : definitions_.constant(value);
  }

  Bits outcome(const Instruction& instruction) const {
    std::array<std::uint64_t, 3> operands{};
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      const Bits bits = bits_of(instruction.operands[i]);
      // Floats would be computed in the caller's environment, which may trap.
      if (!bits || ir::is_float(kernel_.type_of(instruction.operands[i]))) return std::nullopt;
      operands[i] = *bits;
    }
    const Type type = kernel_.type_of(instruction.result());
    if (ir::is_float(type)) return std::nullopt;
    return ir::evaluate(instruction.op, kernel_.type_of(instruction.operands[0]), type, operands);
  }

  const ir::Function& kernel_;
  const ir::Definitions& definitions_;
  Known known_;
};

}  // namespace

bool is_unchanging(const ir::GpuKernel& kernel, const gantry_kernel_info& info,
                   std::optional<ir::Root> root) {
  if (!root || root->kind != ir::Root::Kind::Parameter) return false;
  const ir::Slot& slot = kernel.interface.slots[root->index];
  const bool is_written = slot.source == ir::Slot::Source::Buffer &&
                          (info.parameters[slot.index]->access & GANTRY_ACCESS_WRITE) != 0;
  return slot.is_restrict && !is_written;
}

void hoist_unchanging_loads(ir::GpuKernel& kernel, const gantry_kernel_info& info) {
  const ir::Roots roots(kernel.function());
  hoist_in(kernel.module.functions.front().body, [&](const Instruction& instruction) {
    if (instruction.op != Op::Load) return ir::is_pure(instruction.op);
    return !instruction.is_volatile &&
           is_unchanging(kernel, info, roots.of(instruction.operands.front()));
  });
}

void mark_short_loops(ir::Function& kernel) {
  const ir::Definitions definitions(kernel);
  ir::for_each_instruction(kernel.body, [&](Instruction& loop) {
    if (loop.op != Op::Loop || loop.index != 0) return;
    std::size_t length = 1;
    bool is_innermost = true;
    ir::for_each_instruction(loop.blocks.front(), [&](const Instruction& instruction) {
      ++length;
      is_innermost &= instruction.op != Op::Loop;
    });
    const std::size_t trips = std::min(kMostUnrolledTrips, kMostUnrolledInstructions / length);
    if (is_innermost && LoopTrial(kernel, definitions).ends_within(loop, trips)) {
      loop.index = ir::kUnrollFully;
    }
  });
}

// Only accesses change. A pointer that is compared or passed on may lie before its buffer.
void narrow_offsets(ir::Function& kernel) {
  struct Place {
    Value buffer;
    Value offset;
  };
  std::unordered_map<Value, Place> places;
  const auto expand = [&](ir::Builder& builder, const Instruction& step) -> ir::Expansion {
    if (step.op == Op::Argument && kernel.type_of(step.result()) == Type::GlobalPointer) {
      places[step.result()] = {step.result(), builder.constant(Type::I32, 0)};
    }
    if (step.op != Op::Offset && !ir::is_memory_access(step.op)) return std::nullopt;
    const auto found = places.find(step.operands.front());
    if (found == places.end()) return std::nullopt;
    const auto [buffer, offset] = found->second;
    if (step.op == Op::Offset) {
      const Value bytes = builder.resize(step.operands.back(), Type::I32, false);
      places[step.result()] = {buffer, builder.binary(Op::Add, offset, bytes)};
      return std::nullopt;
    }
    Instruction access = step;
    access.operands.front() = builder.offset(buffer, builder.resize(offset, Type::I64, false));
    builder.insert(std::move(access));
    return step.results;
  };
  ir::expand_instructions(kernel, expand);
}

}  // namespace gantry::vulkan
