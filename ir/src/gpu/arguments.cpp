// How a kernel reaches its arguments, its local memory and its constants.
#include <algorithm>
#include <numeric>

#include "gantry/ir/walk.hpp"
#include "gpu/passes.hpp"

namespace gantry::ir {
namespace {

Value dynamic_block_address(Builder& builder, GpuKernel& kernel) {
  if (!kernel.dynamic_block) {
    std::vector<Variable>& variables = builder.function().variables;
    kernel.dynamic_block = variables.size();
    kernel.interface.has_dynamic_block = true;
    variables.push_back({.name = "dynamic",
                         .pointer_type = Type::LocalPointer,
                         .size = kLocalAlignment,
                         .alignment = kLocalAlignment});
  }
  return builder.append({.op = Op::VariableAddress, .index = *kernel.dynamic_block},
                        Type::LocalPointer);
}

// Removes the variables that have an entry in `moved`, and renumbers the rest.
void drop_variables(GpuKernel& kernel, const std::vector<std::optional<std::uint64_t>>& moved) {
  Function& function = kernel.module.functions.front();
  std::vector<Variable> kept;
  std::vector<std::uint32_t> new_index;
  for (std::size_t i = 0; i < function.variables.size(); ++i) {
    new_index.push_back(kept.size());
    if (i >= moved.size() || !moved[i]) kept.push_back(std::move(function.variables[i]));
  }
  function.variables = std::move(kept);
  if (kernel.dynamic_block) kernel.dynamic_block = new_index[*kernel.dynamic_block];
  for_each_instruction(function.body, [&](Instruction& instruction) {
    if (instruction.op == Op::VariableAddress) instruction.index = new_index[instruction.index];
  });
}

Parameter parameter_for(const Slot& slot) {
  if (slot.type == Type::GlobalPointer) return {.kind = GANTRY_PARAMETER_GLOBAL};
  if (slot.type == Type::ConstantPointer) return {.kind = GANTRY_PARAMETER_CONSTANT};
  return {.size = byte_size(slot.type), .alignment = byte_size(slot.type)};
}

}  // namespace

Value read_slot(Builder& builder, KernelInterface& interface, const Slot& slot) {
  std::vector<Slot>& slots = interface.slots;
  const auto index = static_cast<std::uint32_t>(std::ranges::find(slots, slot) - slots.begin());
  if (index == slots.size()) slots.push_back(slot);
  return builder.append({.op = Op::Argument, .index = index}, slot.type);
}

void lower_arguments(GpuKernel& kernel) {
  const auto expand = [&](Builder& builder, const Instruction& argument) -> Expansion {
    if (argument.op != Op::Argument) return std::nullopt;
    Slot slot{.type = builder.type_of(argument.result()), .index = argument.index};
    switch (builder.function().parameters[argument.index].kind) {
      case GANTRY_PARAMETER_GLOBAL:
      case GANTRY_PARAMETER_CONSTANT: slot.source = Slot::Source::Buffer; break;
      case GANTRY_PARAMETER_LOCAL: {
        slot.source = Slot::Source::LocalOffset;
        slot.type = Type::I32;
        const Value block = dynamic_block_address(builder, kernel);
        const Value start = read_slot(builder, kernel.interface, slot);
        return std::vector{builder.offset(block, builder.resize(start, Type::I64, false))};
      }
      default: slot.within = argument.immediate;
    }
    return std::vector{read_slot(builder, kernel.interface, slot)};
  };
  expand_instructions(kernel.module.functions.front(), expand);
}

void move_large_locals(GpuKernel& kernel, std::uint64_t limit) {
  Function& function = kernel.module.functions.front();
  std::vector<std::optional<std::uint64_t>> starts(function.variables.size());
  std::uint64_t end = 0;
  for (std::uint32_t i = 0; i < starts.size(); ++i) {
    const Variable& variable = function.variables[i];
    if (variable.pointer_type != Type::LocalPointer || i == kernel.dynamic_block) continue;
    starts[i] = align_up(end, std::max(variable.alignment, kLocalAlignment));
    end = *starts[i] + variable.size;
  }
  if (end <= limit) return;

  kernel.interface.dynamic_start = end;
  expand_instructions(function, [&](Builder& builder, const Instruction& address) -> Expansion {
    if (address.op != Op::VariableAddress || !starts[address.index]) return std::nullopt;
    const Value block = dynamic_block_address(builder, kernel);
    return std::vector{builder.offset(block, builder.constant(Type::I64, *starts[address.index]))};
  });
  drop_variables(kernel, starts);
}

void move_constants(GpuKernel& kernel) {
  std::string& data = kernel.interface.constants;
  std::vector<std::uint64_t> starts;
  for (const Constant& constant : kernel.module.constants) {
    data.resize(align_up(data.size(), constant.alignment));
    starts.push_back(data.size());
    data.append(constant.bytes.begin(), constant.bytes.end());
  }
  kernel.module.constants.clear();

  Function& function = kernel.module.functions.front();
  std::ranges::replace(function.types, Type::ConstantPointer, Type::GlobalPointer);
  for (Slot& slot : kernel.interface.slots) {
    if (slot.type == Type::ConstantPointer) slot.type = Type::GlobalPointer;
  }
  expand_instructions(function, [&](Builder& builder, const Instruction& address) -> Expansion {
    if (address.op != Op::ConstantAddress) return std::nullopt;
    const Value base = read_slot(
        builder, kernel.interface,
        {.source = Slot::Source::Constants, .type = Type::GlobalPointer, .is_restrict = true});
    return std::vector{builder.offset(base, builder.constant(Type::I64, starts[address.index]))};
  });
}

void lay_out_slots(GpuKernel& kernel) {
  KernelInterface& interface = kernel.interface;
  const std::vector<Slot> unordered = std::move(interface.slots);
  std::vector<std::uint32_t> order(unordered.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(
      order, {}, [&](std::uint32_t i) { return std::pair(8 - byte_size(unordered[i].type), i); });

  Function& function = kernel.module.functions.front();
  function.parameters.clear();
  interface.slots.clear();
  std::vector<std::uint32_t> new_index(order.size());
  for (const std::uint32_t old_index : order) {
    new_index[old_index] = interface.slots.size();
    Slot& slot = interface.slots.emplace_back(unordered[old_index]);
    slot.offset = interface.block_size;
    interface.block_size += byte_size(slot.type);
    function.parameters.push_back(parameter_for(slot));
  }
  for_each_instruction(function.body, [&](Instruction& instruction) {
    if (instruction.op == Op::Argument) instruction.index = new_index[instruction.index];
  });
}

}  // namespace gantry::ir
