#include "gantry/ir/passes/specialize.hpp"

#include <algorithm>
#include <optional>

#include "gantry/ir/walk.hpp"

namespace gantry::ir {
namespace {

// Kernels often take a `local char*` or `local void*` and use it as something wider.
constexpr std::uint32_t kLocalArgumentAlignment = 16;

// For each parameter, the new variable that replaces it.
std::vector<std::optional<std::uint32_t>> declare_local_arguments(Function& kernel,
                                                                  const gantry_facts& facts) {
  std::vector<std::optional<std::uint32_t>> variables(kernel.parameters.size());
  if ((facts.known & GANTRY_FACT_LOCAL_ARGUMENT_SIZES) == 0) return variables;
  const std::uint64_t* next_size = facts.local_argument_sizes;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    if (parameter.kind != GANTRY_PARAMETER_LOCAL) continue;
    variables[i] = static_cast<std::uint32_t>(kernel.variables.size());
    kernel.variables.push_back({.name = parameter.name,
                                .pointer_type = Type::LocalPointer,
                                .size = *next_size++,
                                .alignment = std::max(parameter.alignment, kLocalArgumentAlignment),
                                .location = kernel.location});
  }
  return variables;
}

std::optional<std::uint64_t> known_answer(const Instruction& query, const Function& kernel,
                                          const gantry_facts& facts) {
  if (!has_axis(query.op)) return std::nullopt;
  const std::uint32_t local_size = (facts.known & GANTRY_FACT_LOCAL_SIZE) != 0
                                       ? facts.local_size[query.index]
                                       : kernel.required_local_size[query.index];
  if (query.op == Op::LocalSize && local_size != 0) return local_size;
  if (query.op == Op::LocalId && local_size == 1) return 0;
  if (query.op == Op::GlobalOffset && (facts.known & GANTRY_FACT_ZERO_OFFSET) != 0) return 0;
  return std::nullopt;
}

}  // namespace

void specialize(Function& kernel, const gantry_facts& facts) {
  const auto variables = declare_local_arguments(kernel, facts);
  for_each_instruction(kernel.body, [&](Instruction& instruction) {
    if (const auto answer = known_answer(instruction, kernel, facts)) {
      instruction.op = Op::Constant;
      instruction.index = 0;
      instruction.immediate = *answer;
    } else if (instruction.op == Op::Argument && variables[instruction.index]) {
      instruction.op = Op::VariableAddress;
      instruction.index = *variables[instruction.index];
    }
  });
}

}  // namespace gantry::ir
