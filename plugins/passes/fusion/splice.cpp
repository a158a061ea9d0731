#include "fusion/splice.hpp"

#include <fmt/format.h>

#include <utility>

#include "fusion/normalize.hpp"
#include "gantry/ir/gpu/rewrite.hpp"
#include "gantry/ir/passes/inline_calls.hpp"
#include "tables.hpp"

namespace gantry::fusion {
namespace {

using ir::Op;

// Stands round each value on its way into a tile, until the kernel is finished.
constexpr std::string_view kRounded = "fusion.rounded";
constexpr std::size_t kMostSteps = 32;
constexpr std::size_t kLongestName = 80;
constexpr std::uint64_t kMostValueBytes = 768;  // OpenCL promises 1,024 for all parameters.
constexpr std::uint64_t kMostPrivateBytes = 4096;

bool is_mark(const ir::Instruction& it) { return it.op == Op::Builtin && it.name == kRounded; }

// Whether one parameter can serve for both, where they are given the same bytes.
bool is_same_buffer(const ir::Parameter& a, const ir::Parameter& b) {
  return a.kind == b.kind && a.opaque == GANTRY_OPAQUE_NONE && b.opaque == GANTRY_OPAQUE_NONE;
}

bool has_subject(const ir::Parameter& parameter) {
  return parameter.hidden == GANTRY_HIDDEN_BUFFER_SIZE ||
         parameter.hidden == GANTRY_HIDDEN_IMAGE_LAYOUT;
}

std::uint64_t value_bytes_of(const Step& step) {
  std::uint64_t bytes = 0;
  for (const ir::Parameter& parameter : step.kernel().parameters) {
    bytes += parameter.kind == GANTRY_PARAMETER_VALUE ? parameter.size : 8;
  }
  return bytes;
}

std::uint64_t private_bytes_of(const Step& step) {
  std::uint64_t bytes = 0;
  for (const ir::Variable& variable : step.kernel().variables) {
    if (variable.pointer_type == ir::Type::PrivatePointer) bytes += variable.size;
  }
  return bytes;
}

// The marks whose values a compiler could see through, and so give other bits than a load would. It
// works out `sin(constant)` more exactly than the device does, and contracts relaxed code.
std::set<ir::Value> marks_to_hide(const ir::Function& kernel, bool is_relaxed) {
  const ir::Definitions definitions(kernel);
  const auto is_constant = [&](ir::Value value) { return definitions.constant(value).has_value(); };
  std::set<ir::Value> marks;
  ir::for_each_instruction(kernel.body, [&](const ir::Instruction& mark) {
    if (!is_mark(mark)) return;
    const ir::Value value = mark.operands[0];
    const ir::Instruction* source = definitions[value];
    const bool may_be_constant = source != nullptr && source->op == Op::Select
                                     ? std::ranges::any_of(source->operands, is_constant)
                                     : is_constant(value);
    if (may_be_constant || (is_relaxed && ir::is_float(kernel.type_of(value)))) {
      marks.insert(mark.result());
    }
  });
  return marks;
}

// Offers each memory access, with its position, to `edit`, which returns whether it replaced it.
void edit_accesses(ir::Function& function, ir::Block& block, std::size_t& position,
                   const std::function<bool(ir::Builder&, std::size_t, ir::Instruction&)>& edit) {
  ir::Builder builder(function, block);
  for (ir::Instruction& instruction : std::exchange(block.instructions, {})) {
    builder.set_location(instruction.location);
    if (ir::is_memory_access(instruction.op) && edit(builder, position++, instruction)) continue;
    for (ir::Block& nested : instruction.blocks) edit_accesses(function, nested, position, edit);
    builder.insert(std::move(instruction));
  }
}

}  // namespace

Refusal Splice::refusal_for(const Step& first, const Step& second, std::size_t copies) {
  if (first.code->relaxed_math != second.code->relaxed_math) {
    return "only one of them is built with relaxed maths";
  }
  const bool is_too_large =
      first.originals.size() + second.originals.size() > kMostSteps ||
      first.arguments.size() + second.arguments.size() >= kMostParameters ||
      value_bytes_of(first) + value_bytes_of(second) > kMostValueBytes ||
      (copies > 1 && copies * private_bytes_of(first) > kMostPrivateBytes) ||
      (copies * instruction_count(first.kernel())) + instruction_count(second.kernel()) >
          kMostInstructions;
  return is_too_large ? Refusal("the kernel would be too large") : std::nullopt;
}

std::vector<std::uint32_t> Splice::add_parameters(const Step& step) {
  std::vector<ir::Parameter>& parameters = module_.functions.front().parameters;
  std::vector<std::uint32_t> indices;
  for (std::size_t i = 0; i < step.arguments.size(); ++i) {
    const Argument& argument = step.arguments[i];
    ir::Parameter parameter = step.kernel().parameters[i];
    if (has_subject(parameter)) parameter.hidden_index = indices[parameter.hidden_index];
    const auto is_same = [&](std::size_t other) {
      const Argument& known = fused_.arguments[other];
      if (known.origin == argument.origin && parameters[other] == parameter) return true;
      return argument.region.memory >= 0 && known.region == argument.region &&
             is_same_buffer(parameters[other], parameter);
    };
    std::uint32_t index = 0;
    while (index < parameters.size() && !is_same(index)) ++index;
    indices.push_back(index);
    if (index == parameters.size()) {
      parameters.push_back(std::move(parameter));
      fused_.arguments.push_back(argument);
      continue;
    }
    if (parameters[index].dtype != parameter.dtype) parameters[index].dtype = GANTRY_DTYPE_NONE;
    Argument& known = fused_.arguments[index];
    if (!argument.writes()) continue;
    known.coverage.is_once = argument.coverage.is_once && !known.writes();
    known.coverage.bytes.add(argument.coverage.bytes);
    known.coverage_reliance.insert(argument.coverage_reliance.begin(),
                                   argument.coverage_reliance.end());
    known.access |= argument.access;
  }
  return indices;
}

// Makes a step's function name the parameters, constants and files of the new module.
void Splice::renumber(ir::Function& function, const Step& step) {
  const std::vector<std::uint32_t> parameters = add_parameters(step);
  const auto move = [&](ir::Location& location) {
    location.file = find_or_add(module_.files, std::string(step.code->file_of(location)));
  };
  move(function.location);
  for (ir::Variable& variable : function.variables) move(variable.location);
  const std::vector<ir::Value>& ids = function.body.parameters;
  ir::for_each_instruction(function.body, [&](ir::Instruction& instruction) {
    move(instruction.location);
    if (instruction.op == Op::Argument) {
      instruction.index = parameters[instruction.index];
    } else if (instruction.op == Op::ConstantAddress) {
      instruction.index = find_or_add(module_.constants, step.code->constants[instruction.index]);
    } else if (instruction.op == Op::GlobalId) {
      instruction = copy_of(ids[instruction.index], instruction.result());
    }
  });
}

Splice::Part Splice::add(const Step& step, std::span<const Region> regions, const Edit& edit) {
  ir::Function function = step.kernel();
  function.is_kernel = false;
  function.parameters.clear();
  for (const ir::Type type :
       {ir::Type::I64, ir::Type::I64, ir::Type::I64, ir::Type::PrivatePointer}) {
    function.body.parameters.push_back(function.new_value(type));
  }
  std::map<std::size_t, const Access*> edited;
  for (const Region& region : regions) {
    for (const Access* access : step.accesses_to(region)) {
      edited[access->position] = access;
      rely_on(step.reliance_of(access->basis()));
    }
  }
  const ir::Value tile = function.body.parameters.back();
  std::size_t position = 0;
  edit_accesses(function, function.body, position,
                [&](ir::Builder& builder, std::size_t at, ir::Instruction& instruction) {
                  if (!edit || !edited.contains(at)) return false;
                  edit(builder, *edited[at], std::move(instruction), tile);
                  return true;
                });
  renumber(function, step);

  if (names_.empty()) module_.functions.front().location = function.location;
  names_.push_back(function.name);
  module_.relaxed_math = step.code->relaxed_math;
  module_.functions.push_back(std::move(function));
  fused_.originals.insert(fused_.originals.end(), step.originals.begin(), step.originals.end());
  fused_.uses_groups = fused_.uses_groups || step.uses_groups;
  rely_on(step.reliance);
  return static_cast<Part>(module_.functions.size() - 1);
}

void Splice::call(ir::Builder& builder, Part part, ir::Value tile) {
  const auto id = [&](unsigned axis) { return builder.launch_query(Op::GlobalId, axis); };
  call(builder, part, tile, {.ids = {id(0), id(1), id(2)}});
}

void Splice::call(ir::Builder& builder, Part part, ir::Value tile, const Owner& owner) {
  const auto emit_call = [&] {
    builder.append({.op = Op::Call,
                    .operands = {owner.ids[0], owner.ids[1], owner.ids[2], tile},
                    .index = static_cast<std::uint32_t>(part)});
  };
  owner.exists ? builder.if_then(*owner.exists, emit_call) : emit_call();
}

ir::Value Splice::new_tile(ir::Builder& builder, std::uint64_t size) {
  return builder.variable({.name = "tile", .size = size, .alignment = 16});
}

void Splice::store_privately(ir::Builder& builder, ir::Instruction store, ir::Value address) {
  store.operands[0] = address;
  for (ir::Value& value : std::span(store.operands).subspan(1)) {
    const ir::Type type = builder.type_of(value);
    store.immediate = ir::byte_size(type);
    if (ir::is_pointer(type)) continue;
    value = builder.append({.op = Op::Builtin, .operands = {value}, .name = std::string(kRounded)},
                           type);
  }
  builder.insert(std::move(store));
}

void Splice::load_privately(ir::Builder& builder, ir::Instruction load, ir::Value address) {
  load.operands[0] = address;
  load.immediate = ir::byte_size(builder.type_of(load.result()));
  builder.insert(std::move(load));
}

// A value is hidden by a zero that no compiler can see: the top bit of a global offset.
void Splice::hide_rounded_values() {
  ir::Function& kernel = module_.functions.front();
  const std::uint32_t offset =
      find_or_add(kernel.parameters, ir::Parameter{.name = "offset",
                                                   .type_name = "ulong",
                                                   .dtype = GANTRY_DTYPE_UINT64,
                                                   .size = 8,
                                                   .alignment = 8,
                                                   .hidden = GANTRY_HIDDEN_GLOBAL_OFFSET,
                                                   .hidden_index = 2});
  fused_.arguments.resize(kernel.parameters.size());
  const std::set<ir::Value> marks = marks_to_hide(kernel, module_.relaxed_math);
  ir::expand_instructions(
      kernel, [&](ir::Builder& builder, const ir::Instruction& mark) -> ir::Expansion {
        if (!is_mark(mark)) return std::nullopt;
        if (!marks.contains(mark.result())) return mark.operands;
        const ir::Type type = builder.type_of(mark.result());
        const ir::Type bits = ir::integer_type(ir::bit_width(type));
        const ir::Value zero =
            builder.binary(Op::UnsignedShiftRight,
                           builder.append({.op = Op::Argument, .index = offset}, ir::Type::I64),
                           builder.constant(ir::Type::I64, 63));
        const ir::Value hidden =
            builder.binary(Op::Xor, builder.reinterpret(mark.operands[0], bits),
                           builder.resize(zero, bits, false));
        return std::vector{builder.reinterpret(hidden, type)};
      });
}

// Also puts the hidden ones last.
void Splice::drop_unused_parameters(ir::Function& kernel) {
  std::vector<bool> is_used(kernel.parameters.size());
  ir::for_each_instruction(kernel.body, [&](const ir::Instruction& instruction) {
    if (instruction.op != Op::Argument) return;
    const ir::Parameter& parameter = kernel.parameters[instruction.index];
    is_used[instruction.index] = true;
    if (has_subject(parameter)) is_used[parameter.hidden_index] = true;
  });
  const auto parameters = std::exchange(kernel.parameters, {});
  const auto arguments = std::exchange(fused_.arguments, {});
  std::vector<std::uint32_t> indices(parameters.size());
  for (const bool hidden : {false, true}) {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (!is_used[i] || (parameters[i].hidden != GANTRY_HIDDEN_NONE) != hidden) continue;
      indices[i] = static_cast<std::uint32_t>(kernel.parameters.size());
      ir::Parameter& kept = kernel.parameters.emplace_back(parameters[i]);
      if (has_subject(kept)) kept.hidden_index = indices[kept.hidden_index];
      fused_.arguments.push_back(arguments[i]);
    }
  }
  ir::for_each_instruction(kernel.body, [&](ir::Instruction& instruction) {
    if (instruction.op == Op::Argument) instruction.index = indices[instruction.index];
  });
}

Step Splice::finish(const gantry_range& range, const std::function<void(ir::Builder&)>& body) && {
  const std::string name = fmt::format("{}", fmt::join(names_, "_")).substr(0, kLongestName);
  ir::Function& kernel = module_.functions.front();
  kernel.name = name;
  if (fused_.uses_groups) std::ranges::copy(range.local, kernel.required_local_size.begin());
  ir::Builder builder(kernel, kernel.body);
  builder.set_location(kernel.location);
  body(builder);
  ir::inline_calls(module_);
  hide_rounded_values();

  fused_.code = std::make_shared<const ir::Module>(prepared(module_, name, {}));
  fused_.range = range;
  shorten_indices(fused_);
  ir::Module module = *fused_.code;
  drop_unused_parameters(module.functions.front());
  fused_.code = std::make_shared<const ir::Module>(std::move(module));
  std::ranges::sort(fused_.originals);
  fused_.originals.erase(std::ranges::unique(fused_.originals).begin(), fused_.originals.end());
  analyze(fused_);
  return std::move(fused_);
}

Step Splice::finish(const gantry_range& range, Part part) && {
  return std::move(*this).finish(
      range, [&](ir::Builder& builder) { call(builder, part, no_tile(builder)); });
}

}  // namespace gantry::fusion
