#include "fusion/step.hpp"

#include <bit>

#include "gantry/ir/portable.hpp"

namespace gantry::fusion {

double Step::item_count() const {
  return static_cast<double>(range.global[0]) * static_cast<double>(range.global[1]) *
         static_cast<double>(range.global[2]);
}

std::vector<std::string_view> Step::values() const {
  std::vector<std::string_view> all;
  all.reserve(arguments.size());
  for (const Argument& argument : arguments) all.push_back(argument.value);
  return all;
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
  const auto values = step.values();
  std::vector<std::uint64_t> starts;
  for (Argument& argument : step.arguments) {
    starts.push_back(static_cast<std::uint64_t>(argument.region.bytes.low));
    argument.access = 0;
  }
  step.footprint =
      find_footprint(step.kernel(), Indices(step.kernel(), step.range, values), starts);
  for (const Access& access : step.footprint.accesses) {
    Argument& argument = step.arguments[access.parameter];
    if (argument.region.bytes.count() == 0)
      continue;  // Null or empty, so the access is never made.
    argument.access |=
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

std::set<std::string> varying_indices(const Step& step) {
  const ir::Function& kernel = step.kernel();
  std::vector<ir::Value> pending;
  ir::for_each_instruction(kernel.body, [&](const ir::Instruction& instruction) {
    if (ir::is_memory_access(instruction.op) || instruction.op == ir::Op::If ||
        instruction.op == ir::Op::BreakIf) {
      pending.push_back(instruction.operands[0]);
    }
  });
  const ir::Definitions definitions(kernel);
  std::set<ir::Value> seen;
  std::set<std::string> names;
  while (!pending.empty()) {
    const ir::Value value = pending.back();
    pending.pop_back();
    const ir::Instruction* source = definitions[value];
    if (source == nullptr || ir::is_float(kernel.type_of(value)) || !seen.insert(value).second) {
      continue;
    }
    pending.insert(pending.end(), source->operands.begin(), source->operands.end());
    if (source->op != ir::Op::Argument || !step.arguments[source->index].value.empty()) continue;
    const ir::Parameter& parameter = kernel.parameters[source->index];
    if (parameter.kind == GANTRY_PARAMETER_VALUE && parameter.hidden == GANTRY_HIDDEN_NONE) {
      names.insert(parameter.name);
    }
  }
  return names;
}

ir::Module prepared(const ir::Module& program, std::string_view kernel, const gantry_range& range) {
  ir::Preparation preparation = ir::for_any_backend();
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

}  // namespace gantry::fusion
