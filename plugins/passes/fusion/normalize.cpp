#include "fusion/normalize.hpp"

#include <map>
#include <utility>

#include "fusion/cells.hpp"
#include "gantry/ir/manifest.hpp"

namespace gantry::fusion {
namespace {

using ir::Op;

// Cuts off the work-items that a guard such as `x < width` leaves with nothing to do.
void tighten_range(Step& step) {
  for (std::uint32_t axis = 0; axis < 3; ++axis) {
    const Symbol id{Symbol::Kind::GlobalId, axis};
    const Interval all = ids_of(id, step.range);
    Wide last = all.low;
    Basis basis = 0;
    for (const Access& access : step.footprint.accesses) {
      if (!access.writes && access.is_plain) continue;
      last = std::max(last, access.guards.range_of(id, all).high);
      basis |= access.guards.basis();
    }
    if (last == all.high) continue;
    step.range.global[axis] = static_cast<std::uint64_t>(last - all.low + 1);
    std::ranges::fill(step.range.local, 0);
    step.reliance.merge(step.reliance_of(basis));
  }
}

// The answer to a query about the range as a whole.
std::optional<std::uint64_t> answer_to(const ir::Instruction& query, const gantry_range& range) {
  switch (query.op) {
    case Op::GlobalSize: return range.global[query.index];
    case Op::GlobalOffset: return range.offset[query.index];
    case Op::WorkDimensions: return range.dimensions;
    default: return std::nullopt;
  }
}

// Makes a constant of each instruction for which `fold` has one. Returns whether it had any.
template <typename Fold>
bool fold_instructions(Step& step, Fold fold) {
  std::map<ir::Value, std::uint64_t> answers;
  ir::for_each_instruction(step.kernel().body, [&](const ir::Instruction& instruction) {
    if (const auto bits = fold(instruction)) answers[instruction.result()] = *bits;
  });
  if (answers.empty()) return false;
  ir::Module module = *step.code;
  ir::for_each_instruction(module.functions.front().body, [&](ir::Instruction& instruction) {
    if (instruction.results.size() != 1 || !answers.contains(instruction.result())) return;
    instruction = {.op = Op::Constant,
                   .results = instruction.results,
                   .immediate = answers[instruction.result()],
                   .location = instruction.location};
  });
  step.code = std::make_shared<const ir::Module>(prepared(module, step.kernel().name, {}));
  return true;
}

// The loop `for (i = get_global_id(0); i < n; i += get_global_size(0))`, if there is nothing else.
const ir::Instruction* find_grid_loop(const Step& step, const Indices& indices) {
  const auto& instructions = step.kernel().body.instructions;
  const auto loop = std::ranges::find_if_not(instructions, ir::is_pure, &ir::Instruction::op);
  if (loop == instructions.end() || loop + 1 != instructions.end()) return nullptr;
  const Counter* counter = indices.counter_of(*loop);
  if (counter == nullptr || loop->operands.size() != 1 || ir::exits_of(*loop).size() != 1)
    return nullptr;
  const auto& body = loop->blocks.front().instructions;
  const Symbol x{Symbol::Kind::GlobalId, 0};
  const bool is_grid_loop =
      std::ranges::find_if_not(body, ir::is_pure, &ir::Instruction::op)->op == Op::BreakIf &&
      step.range.offset[0] == 0 && counter->first == Sum::of(x, ids_of(x, step.range)) &&
      counter->step == Sum::of(step.range.global[0]) && counter->end.is_constant();
  return is_grid_loop ? &*loop : nullptr;
}

// Puts the loop's block in its place, with the work-item's id as the counter. The id that the code
// asked for becomes that of the work-item which would have made the trip.
ir::Module without_grid_loop(const Step& step) {
  ir::Module module = *step.code;
  ir::Function& kernel = module.functions.front();
  std::vector<ir::Instruction> instructions = std::exchange(kernel.body.instructions, {});
  ir::Block trip = std::move(instructions.back().blocks.front());
  instructions.pop_back();
  ir::Builder builder(kernel, kernel.body);
  const ir::Value id = builder.launch_query(Op::GlobalId, 0);
  const ir::Value count = builder.constant(ir::Type::I64, step.range.global[0]);
  for (ir::Instruction& instruction : instructions) {
    if (instruction.op == Op::GlobalId && instruction.index == 0) {
      instruction.op = Op::UnsignedRem;
      instruction.operands = {id, count};
    }
    builder.insert(std::move(instruction));
  }
  const ir::Value counter = trip.parameters.front();
  builder.insert(copy_of(builder.resize(id, kernel.type_of(counter), true), counter));
  for (ir::Instruction& instruction : trip.instructions) {
    if (instruction.op != Op::BreakIf) builder.insert(std::move(instruction));
  }
  return prepared(module, kernel.name, {});
}

// Makes a work-item of each trip of a grid loop, if no trip touches what another writes.
void unroll_into_range(Step& step) {
  if (step.kernel().body.instructions.empty() ||
      step.kernel().body.instructions.back().op != Op::Loop || !step.kernel().variables.empty()) {
    return;
  }
  const auto values = step.values();
  const Indices indices(step.kernel(), step.range, values);
  const ir::Instruction* loop = find_grid_loop(step, indices);
  if (loop == nullptr) return;
  const Counter& counter = *indices.counter_of(*loop);
  Step flat = step;
  flat.code = std::make_shared<const ir::Module>(without_grid_loop(step));
  flat.range.global[0] = static_cast<std::uint64_t>(counter.end.constant);
  std::ranges::fill(flat.range.local, 0);
  flat.reliance.merge(
      step.reliance_of(counter.first.basis | counter.end.basis | counter.step.basis));
  analyze(flat);
  for (const Argument& argument : flat.arguments) {
    if (!argument.writes()) continue;
    const auto accesses = flat.accesses_to(argument.region);
    if (!Cells::holding(accesses, ids_of(flat.range))) return;
    for (const Access* access : accesses) flat.reliance.merge(flat.reliance_of(access->basis()));
  }
  step = std::move(flat);
}

using SumFinder = const Sum* (Indices::*)(ir::Value) const;

// Works out each integer for which `find` has a sum from that sum. Returns the parameters that
// those rest on, or nothing if there were none.
std::optional<Basis> restate(const Indices& indices, SumFinder find, ir::Function& kernel,
                             ir::Block& block) {
  std::optional<Basis> basis;
  ir::Builder builder(kernel, block);
  for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
    for (ir::Block& nested : instruction.blocks) {
      if (const auto more = restate(indices, find, kernel, nested))
        basis = basis.value_or(0) | *more;
    }
    const Sum* sum =
        instruction.results.size() == 1 ? (indices.*find)(instruction.result()) : nullptr;
    if (sum != nullptr) {
      builder.set_location(instruction.location);
      instruction =
          copy_of(emit(builder, *sum, kernel.type_of(instruction.result())), instruction.result());
      basis = basis.value_or(0) | sum->basis;
    }
    builder.insert(std::move(instruction));
  }
  return basis;
}

}  // namespace

void drop_needless_groups(Step& step) {
  // Groups of one are how long tasks are dealt out to threads.
  if (std::ranges::count(step.range.local, 1) == 3) return;
  const auto has_barrier = [](const ir::Instruction& it) { return ir::contains(it, Op::Barrier); };
  if (std::ranges::any_of(step.kernel().body.instructions, has_barrier)) return;
  const std::vector<std::string_view> no_values(step.arguments.size());
  ir::Module module = *step.code;
  ir::Function& kernel = module.functions.front();
  restate(Indices(step.kernel(), step.range, no_values), &Indices::by_global_ids, kernel,
          kernel.body);
  auto code = std::make_shared<const ir::Module>(prepared(module, kernel.name, {}));
  if (ir::Manifest(*code).get().kernels[0]->uses_groups) return;
  step.code = std::move(code);
  step.uses_groups = false;
}

void detach_from_range(Step& step) {
  fold_instructions(step,
                    [&](const ir::Instruction& query) { return answer_to(query, step.range); });
  unroll_into_range(step);
  analyze(step);
  tighten_range(step);
  const auto values = step.values();
  const auto code = step.code;
  const Indices indices(code->functions.front(), step.range, values);
  const auto settle = [&](const ir::Instruction& test) -> std::optional<std::uint64_t> {
    const auto verdict = ir::is_comparison(test.op) ? indices.verdict_on_ids(test) : std::nullopt;
    if (!verdict) return std::nullopt;
    step.reliance.merge(step.reliance_of(verdict->basis));
    return verdict->holds ? 1 : 0;
  };
  fold_instructions(step, settle);
}

void shorten_indices(Step& step) {
  const auto values = step.values();
  ir::Module module = *step.code;
  ir::Function& kernel = module.functions.front();
  const auto basis = restate(Indices(step.kernel(), step.range, values), &Indices::shortcut_to,
                             kernel, kernel.body);
  if (!basis) return;
  step.reliance.merge(step.reliance_of(*basis));
  step.code = std::make_shared<const ir::Module>(prepared(module, kernel.name, {}));
}

}  // namespace gantry::fusion
