// The features that generated code needs.
#include <algorithm>
#include <optional>

#include "compiler/passes.hpp"
#include "gantry/ir/gpu/rewrite.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::vulkan {
namespace {

using ir::Instruction;
using ir::Op;
using ir::Type;
using ir::Value;

std::optional<Feature> feature_for_values(Type type) {
  if (type == Type::F64) return Feature::Float64;
  if (ir::bit_width(type) == 16) return Feature::Int16;
  if (type == Type::I8) return Feature::Int8;
  return std::nullopt;
}

std::optional<Feature> feature_for_access(const ir::Function& kernel, const Instruction& access) {
  const bool is_global = kernel.type_of(access.operands.front()) == Type::GlobalPointer;
  const unsigned width = ir::bit_width(kernel.type_of(ir::moved_values(access).front()));
  if (access.op == Op::Atomic && width == 64) {
    return is_global ? Feature::BufferInt64Atomics : Feature::SharedInt64Atomics;
  }
  if (is_global && width < 32) return width == 8 ? Feature::Storage8 : Feature::Storage16;
  return std::nullopt;
}

}  // namespace

std::vector<Requirement> requirements_of(const ir::Module& module) {
  const ir::Function& kernel = module.functions.front();
  std::vector<Requirement> requirements;
  const auto require = [&](std::optional<Feature> feature, ir::Location location) {
    if (!feature || std::ranges::count(requirements, *feature, &Requirement::feature) != 0) return;
    requirements.push_back({*feature, ir::describe(module, location)});
  };
  ir::for_each_instruction(kernel.body, [&](const Instruction& instruction) {
    if (instruction.op == Op::Constant) return;  // It stands for all its uses, and is at none.
    for (const auto* values : {&instruction.operands, &instruction.results}) {
      for (const Value value : *values) {
        require(feature_for_values(kernel.type_of(value)), instruction.location);
      }
    }
    if (ir::is_memory_access(instruction.op)) {
      require(feature_for_access(kernel, instruction), instruction.location);
    }
  });
  return requirements;
}

}  // namespace gantry::vulkan
