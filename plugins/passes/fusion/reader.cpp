#include "fusion/reader.hpp"

#include "fusion/normalize.hpp"
#include "gantry/ir/analysis/roots.hpp"
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/sdk/boundary.hpp"

namespace gantry::fusion {
namespace {

using ir::Op;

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

Step StepReader::read(const gantry_graph_step& given, std::uint32_t index) {
  Step step{.originals = {index}, .is_fill = given.is_fill};
  for (std::uint32_t i = 0; i < given.argument_count; ++i) {
    step.arguments.push_back(argument_of(given.arguments[i], {index, i}));
  }
  if (given.kernel != nullptr) step.range = full_range(given);
  step.obstacle = obstacle_in(given, step.range);
  if (!step.obstacle.empty()) return step;

  const Kernel& kernel = kernel_of(given, step.range);
  ir::check_signature(kernel.code->functions.front(), *given.kernel);
  ir::check_use_of_groups(kernel.code->functions.front(), *given.kernel);
  step.obstacle = kernel.obstacle;
  if (!step.obstacle.empty()) return step;
  step.code = kernel.code;
  step.uses_groups = given.kernel->uses_groups;
  step.arguments.resize(step.kernel().parameters.size());
  if (step.uses_groups) drop_needless_groups(step);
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
