#include "fusion/step.hpp"

#include <bit>

#include "gantry/ir/analysis/roots.hpp"
#include "gantry/ir/prepare.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/sdk/boundary.hpp"

namespace gantry::fusion {
namespace {

using ir::Op;

std::vector<std::string_view> values_of(const Step& step) {
  std::vector<std::string_view> values;
  values.reserve(step.arguments.size());
  for (const Argument& argument : step.arguments) values.push_back(argument.value);
  return values;
}

// Three axes, and the local size that the kernel will have, if that is known.
gantry_range full_range(const gantry_graph_step& given) {
  gantry_range range = given.range;
  if (range.local[0] == 0) std::ranges::copy(given.kernel->required_local_size, range.local);
  for (std::uint32_t axis = range.dimensions; axis < 3; ++axis) {
    range.global[axis] = 1;
    range.offset[axis] = 0;
    range.local[axis] = range.local[0] == 0 ? 0 : 1;
  }
  return range;
}

std::string obstacle_in(const gantry_graph_step& given, const gantry_range& range) {
  if (given.kernel == nullptr) return "is not a portable kernel";
  if (given.kernel->report_site_count != 0) return "prints, or reports errors";
  if (given.kernel->parameter_count > kMostParameters) return "has too many parameters";
  if (given.kernel->uses_groups && range.local[0] == 0) return "uses groups of no stated size";
  if (std::ranges::count(range.global, 0) != 0) return "has an empty range";
  return "";
}

std::string obstacle_in(const ir::Function& kernel) {
  if (instruction_count(kernel) > kMostInstructions) return "is too long";
  const ir::Roots roots(kernel);
  bool is_lost = false;
  for (std::uint32_t i = 0; i < kernel.parameters.size(); ++i) {
    const ir::Parameter& parameter = kernel.parameters[i];
    if (parameter.hidden == GANTRY_HIDDEN_REPORT) return "prints, or reports errors";
    is_lost = is_lost || (parameter.kind != GANTRY_PARAMETER_LOCAL &&
                          roots.escapes({ir::Root::Kind::Parameter, i}));
  }
  ir::for_each_instruction(kernel.body, [&](const ir::Instruction& instruction) {
    if (!ir::is_memory_access(instruction.op)) return;
    const ir::Value pointer = instruction.operands[0];
    is_lost = is_lost || (kernel.type_of(pointer) == ir::Type::GlobalPointer && !roots.of(pointer));
  });
  return is_lost ? "has pointers that cannot be traced to one buffer" : "";
}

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

// Frees a kernel without groups of its range, and of the guards that only that range needed.
void detach_from_range(Step& step) {
  fold_instructions(step,
                    [&](const ir::Instruction& query) { return answer_to(query, step.range); });
  analyze(step);
  tighten_range(step);
  const auto values = values_of(step);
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

Argument argument_of(const gantry_step_argument& given, Origin origin) {
  Argument argument{.origin = origin};
  if (given.memory < 0) {
    if (given.value != nullptr && !given.varies) {
      argument.value = {static_cast<const char*>(given.value), given.size};
    }
    return argument;
  }
  argument.region = {given.memory, {given.offset, Wide{given.offset} + given.size - 1}};
  argument.access = given.is_overwritten ? std::uint32_t{GANTRY_ACCESS_WRITE} : given.access;
  if (given.is_overwritten) {
    argument.coverage.bytes.add(argument.region.bytes);
    argument.coverage.is_once = true;
  }
  return argument;
}

}  // namespace

double Step::item_count() const {
  return static_cast<double>(range.global[0]) * static_cast<double>(range.global[1]) *
         static_cast<double>(range.global[2]);
}

Reliance Step::reliance_of(Basis basis) const {
  Reliance origins;
  for (; basis != 0; basis &= basis - 1) origins.insert(arguments[std::countr_zero(basis)].origin);
  return origins;
}

bool Step::reads(const Region& region) const {
  return std::ranges::any_of(arguments, [&](const Argument& argument) {
    return argument.reads() && argument.region.overlaps(region);
  });
}

bool Step::writes(const Region& region) const {
  return std::ranges::any_of(arguments, [&](const Argument& argument) {
    return argument.writes() && argument.region.overlaps(region);
  });
}

std::vector<const Access*> Step::accesses_to(const Region& region) const {
  std::vector<const Access*> found;
  for (const Access& access : footprint.accesses) {
    if (arguments[access.parameter].region.overlaps(region)) found.push_back(&access);
  }
  return found;
}

void analyze(Step& step) {
  const auto values = values_of(step);
  std::vector<std::uint64_t> starts;
  for (Argument& argument : step.arguments) {
    starts.push_back(static_cast<std::uint64_t>(argument.region.bytes.low));
    argument.access = 0;
  }
  step.footprint =
      find_footprint(step.kernel(), Indices(step.kernel(), step.range, values), starts);
  for (const Access& access : step.footprint.accesses) {
    step.arguments[access.parameter].access |=
        (access.reads ? GANTRY_ACCESS_READ : 0) | (access.writes ? GANTRY_ACCESS_WRITE : 0);
  }
  for (std::uint32_t i = 0; i < step.arguments.size(); ++i) {
    Argument& argument = step.arguments[i];
    const Coverage before = std::exchange(argument.coverage, {});
    if (!argument.writes()) continue;
    argument.coverage = find_coverage(step.footprint, i, step.range);
    argument.coverage.bytes.add(before.bytes);
    argument.coverage.is_once = argument.coverage.is_once || before.is_once;
    argument.coverage_reliance.merge(step.reliance_of(argument.coverage.basis));
    argument.coverage_reliance.insert(step.reliance.begin(), step.reliance.end());
  }
}

ir::Module prepared(const ir::Module& program, std::string_view kernel, const gantry_range& range) {
  ir::Preparation preparation{.is_native = [](std::string_view) { return true; },
                              .merging = ir::Merging::None};
  if (range.local[0] != 0) {
    preparation.facts.known = GANTRY_FACT_LOCAL_SIZE;
    std::ranges::copy(range.local, preparation.facts.local_size);
  }
  return ir::prepare_kernel(program, kernel, preparation);
}

std::size_t instruction_count(const ir::Function& function) {
  std::size_t count = 0;
  ir::for_each_instruction(function.body, [&](const ir::Instruction&) { ++count; });
  return count;
}

Step StepReader::read(const gantry_graph_step& given, std::uint32_t index) {
  Step step{.originals = {index}, .is_fill = given.is_fill};
  for (std::uint32_t i = 0; i < given.argument_count; ++i) {
    step.arguments.push_back(argument_of(given.arguments[i], {index, i}));
  }
  if (given.kernel != nullptr) step.range = full_range(given);
  step.obstacle = obstacle_in(given, step.range);
  if (!step.obstacle.empty()) return step;

  const Kernel& kernel = kernel_of(given, step.range);
  step.obstacle = kernel.obstacle;
  if (!step.obstacle.empty()) return step;
  step.code = kernel.code;
  step.uses_groups = given.kernel->uses_groups;
  step.arguments.resize(step.kernel().parameters.size());
  if (!step.uses_groups) detach_from_range(step);
  analyze(step);
  return step;
}

const StepReader::Kernel& StepReader::kernel_of(const gantry_graph_step& given,
                                                gantry_range range) {
  if (!given.kernel->uses_groups) std::ranges::fill(range.local, 0);
  Kernel& kernel = kernels_[{given.ir.data, given.kernel->name, std::to_array(range.local)}];
  if (!kernel.code) {
    const auto [program, is_new] = programs_.try_emplace(given.ir.data);
    if (is_new) program->second = ir::deserialize(sdk::view_of(given.ir));
    kernel.code =
        std::make_shared<const ir::Module>(prepared(program->second, given.kernel->name, range));
    kernel.obstacle = obstacle_in(kernel.code->functions.front());
  }
  return kernel;
}

}  // namespace gantry::fusion
