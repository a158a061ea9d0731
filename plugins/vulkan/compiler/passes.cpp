#include "compiler/passes.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>

#include "gantry/ir/gpu/rewrite.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::vulkan {
namespace {

using ir::Builder;
using ir::Instruction;
using ir::Op;
using ir::Type;
using ir::Value;

Instruction builtin_call(std::string name, std::vector<Value> operands = {}) {
  return {.op = Op::Builtin, .operands = std::move(operands), .name = std::move(name)};
}

// Appends a changed copy of an instruction, with results of its own.
std::vector<Value> append_again(Builder& builder, Instruction changed,
                                std::optional<Type> added_result = std::nullopt) {
  std::vector<Type> types;
  for (const Value result : std::exchange(changed.results, {})) {
    types.push_back(builder.type_of(result));
  }
  if (added_result) types.push_back(*added_result);
  return builder.append(std::move(changed), types).results;
}

Value signed_remainder(Builder& builder, Value dividend, Value divisor) {
  const Value quotient = builder.binary(Op::SignedDiv, dividend, divisor);
  return builder.binary(Op::Sub, dividend, builder.binary(Op::Mul, quotient, divisor));
}

// Switches on the number of the arm.
std::vector<Value> narrow_switch(Builder& builder, Instruction choice) {
  Value arm = builder.constant(Type::I32, choice.cases.size());
  for (std::size_t i = 0; i < choice.cases.size(); ++i) {
    for (const std::uint64_t bits : std::exchange(choice.cases[i], {i})) {
      const Value matches =
          builder.binary(Op::Equal, choice.operands[0], builder.constant(Type::I64, bits));
      arm = builder.select(matches, builder.constant(Type::I32, i), arm);
    }
  }
  choice.operands = {arm};
  return append_again(builder, std::move(choice));
}

// Flipping the top bits turns signed order into unsigned order.
Value compare_without_sign(Builder& builder, Op op, Value left, Value right) {
  const Value top = builder.constant(Type::I64, std::uint64_t{1} << 63);
  const Value flipped_left = builder.binary(Op::Xor, left, top);
  const Value flipped_right = builder.binary(Op::Xor, right, top);
  const Op order = op == Op::SignedLessEqual ? Op::UnsignedLessEqual : Op::UnsignedLess;
  const Value is_less = builder.binary(order, flipped_left, flipped_right);
  if (op == Op::SignedMin) return builder.select(is_less, left, right);
  return op == Op::SignedMax ? builder.select(is_less, right, left) : is_less;
}

Value as_type(Builder& builder, Value value, Type type) {
  return builder.type_of(value) == type ? value : builder.convert(Op::Bitcast, value, type);
}

// The driver can know none of its bits, so it cannot tell that a number made with it is narrow.
Value hidden_zero(Builder& builder, Type type) {
  const Value zero = builder.append(builtin_call("zero"), Type::I32);
  const Type integer = ir::integer_type(ir::bit_width(type));
  return as_type(builder,
                 integer == Type::I64
                     ? ir::regroup(builder, std::array{zero, zero}, integer).front()
                     : builder.resize(zero, integer, false),
                 type);
}

// The same number, but the driver cannot see how it was made.
Value disguised(Builder& builder, Value number) {
  const Type type = builder.type_of(number);
  const Type integer = ir::integer_type(ir::bit_width(type));
  const Value zero = hidden_zero(builder, integer);
  const Value bits = builder.binary(Op::Xor, as_type(builder, number, integer), zero);
  return as_type(builder, bits, type);
}

template <typename Test>
bool has_step(const ir::Function& kernel, Test test) {
  bool has = false;
  ir::for_each_instruction(kernel.body,
                           [&](const Instruction& step) { has |= test(kernel, step); });
  return has;
}

bool has_values_of_width(const ir::Function& kernel, unsigned bits) {
  return has_step(kernel, [=](const ir::Function& function, const Instruction& step) {
    return std::ranges::any_of(step.results, [&](Value result) {
      return ir::bit_width(function.type_of(result)) == bits;
    });
  });
}

bool is_float_to_integer(Op op) { return op == Op::FloatToSigned || op == Op::FloatToUnsigned; }

bool is_double_to_integer(const ir::Function& kernel, const Instruction& step) {
  return is_float_to_integer(step.op) && kernel.type_of(step.operands.front()) == Type::F64;
}

// Whether it gives 64 bits, of which the driver cannot compute just the lower half.
bool makes_whole_long(const ir::Function& kernel, const Instruction& step) {
  const bool is_whole = ir::is_division(step.op) || is_float_to_integer(step.op) ||
                        ir::is_memory_access(step.op) || step.op == Op::Bitcast ||
                        step.op == Op::Builtin;
  return is_whole && !step.results.empty() && kernel.type_of(step.results.front()) == Type::I64;
}

// Each way to write a swap moves bits down.
void hide_byte_swaps(ir::Function& kernel) {
  ir::expand_instructions(kernel, [](Builder& builder, const Instruction& step) -> ir::Expansion {
    const bool moves_bits_down = step.op == Op::UnsignedShiftRight ||
                                 step.op == Op::SignedShiftRight || step.op == Op::UnsignedDiv ||
                                 step.op == Op::SignedDiv || step.name.starts_with("mul_hi.");
    if (!moves_bits_down) return std::nullopt;
    return std::vector{disguised(builder, append_again(builder, step).front())};
  });
}

// Whether NVIDIA's driver would merge this with what made its operand, and lose a rounding or a
// wrap.
bool is_merged_wrongly(const Builder& builder, const Instruction& step, bool has_narrow_numbers) {
  if (is_float_to_integer(step.op)) return !is_double_to_integer(builder.function(), step);
  if (step.name.starts_with("popcount.") || step.name.starts_with("clz."))
    return has_narrow_numbers;
  if (step.op != Op::SignExtend) return false;
  const Type from = builder.type_of(step.operands.front());
  return from == Type::I8 || from == Type::I16;
}

void hide_operands(ir::Function& kernel, bool has_narrow_numbers) {
  ir::expand_instructions(kernel, [&](Builder& builder, const Instruction& step) -> ir::Expansion {
    if (!is_merged_wrongly(builder, step, has_narrow_numbers)) return std::nullopt;
    Instruction changed = step;
    changed.operands.front() = disguised(builder, step.operands.front());
    return append_again(builder, std::move(changed));
  });
}

// A double is disguised where an integer may have been rounded to it, not where it is converted
// back. There the driver would see constants as two halves, and confuse those with one lower half.
void hide_rounded_doubles(ir::Function& kernel) {
  ir::expand_instructions(kernel, [&](Builder& builder, const Instruction& step) -> ir::Expansion {
    if (!ir::is_conversion(step.op) || step.op == Op::Bitcast ||
        kernel.type_of(step.result()) != Type::F64 ||
        (step.op != Op::FloatConvert && kernel.type_of(step.operands.front()) != Type::I64)) {
      return std::nullopt;
    }
    return std::vector{disguised(builder, append_again(builder, step).front())};
  });
}

void hide_lowest_bit_masks(ir::Function& kernel) {
  std::unordered_set<Value> ones;
  ir::expand_instructions(kernel, [&](Builder& builder, const Instruction& step) -> ir::Expansion {
    if (step.op == Op::Constant && step.immediate == 1 &&
        kernel.type_of(step.result()) != Type::Bool) {
      ones.insert(step.result());
    }
    if (step.op != Op::And || !ones.contains(step.operands.back())) return std::nullopt;
    Instruction changed = step;
    changed.operands.back() = disguised(builder, step.operands.back());
    return append_again(builder, std::move(changed));
  });
}

void hide_chosen_addresses(ir::Function& kernel) {
  ir::expand_instructions(kernel, [&](Builder& builder, const Instruction& step) -> ir::Expansion {
    const auto is_private = [&](Value value) {
      return kernel.type_of(value) == Type::PrivatePointer;
    };
    const bool chooses = step.op == Op::Select || step.op == Op::If || step.op == Op::Switch;
    if (!chooses || std::ranges::none_of(step.results, is_private)) return std::nullopt;
    std::vector<Value> results = append_again(builder, step);
    for (Value& result : results) {
      if (is_private(result)) result = builder.offset(result, hidden_zero(builder, Type::I64));
    }
    return results;
  });
}

// Each way to write saturation limits a sum, or sums what was limited. Narrow numbers are summed
// as I32.
void hide_saturation(ir::Function& kernel, bool has_narrow_numbers) {
  std::unordered_set<Value> sums;
  std::unordered_set<Value> limited;
  const auto expand = [&](Builder& builder, const Instruction& step) -> ir::Expansion {
    if (step.op == Op::Truncate || step.op == Op::SignExtend || step.op == Op::ZeroExtend) {
      for (auto* values : {&sums, &limited}) {
        if (values->contains(step.operands.front())) values->insert(step.result());
      }
    }
    const bool adds = step.op == Op::Add || step.op == Op::Sub;
    const bool limits =
        step.op == Op::Select || (step.op >= Op::SignedMin && step.op <= Op::UnsignedMax);
    if (!adds && !limits) return std::nullopt;
    const Type type = kernel.type_of(step.result());
    if (type == Type::Bool || !ir::is_integer(type)) return std::nullopt;
    (adds ? sums : limited).insert(step.result());
    if (type == Type::I32 && !has_narrow_numbers) return std::nullopt;
    Instruction changed = step;
    for (Value& operand : std::span(changed.operands).last(2)) {
      if ((adds ? limited : sums).contains(operand)) operand = disguised(builder, operand);
    }
    builder.insert(std::move(changed));
    return step.results;
  };
  ir::expand_instructions(kernel, expand);
}

// Each entry into a loop draws a new ticket, which every exit hands out as one more result. A loop
// that is cut takes no exit, and that result is stale. The driver would see that the result can
// only be the ticket, so there is also an exit without it that is never taken.
std::vector<Value> guard_loop(Builder& builder, Instruction loop, std::uint32_t number) {
  const Value ticket = builder.append(builtin_call("next_ticket"), Type::I32);
  Instruction decoy{.op = Op::BreakIf,
                    .operands = {builder.append(builtin_call("never"), Type::Bool)}};
  for (const Value result : loop.results) {
    decoy.operands.push_back(builder.constant(builder.type_of(result), 0));
  }
  decoy.operands.push_back(builder.constant(Type::I32, 0));

  std::vector<Instruction>& body = loop.blocks.front().instructions;
  for (Instruction& exit : body) {
    if (exit.op == Op::BreakIf) exit.operands.push_back(ticket);
  }
  body.push_back(std::move(decoy));
  std::vector<Value> results = append_again(builder, std::move(loop), Type::I32);
  builder.if_then(builder.binary(Op::NotEqual, results.back(), ticket), [&] {
    builder.append(builtin_call("report_and_return", {builder.constant(Type::I32, number)}));
  });
  results.pop_back();
  return results;
}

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

void replace_missing_arithmetic(ir::Module& module, const Target& target) {
  const auto expand = [&](Builder& builder, const Instruction& instruction) -> ir::Expansion {
    const std::vector<Value>& in = instruction.operands;
    if (instruction.op == Op::SignedRem)
      return std::vector{signed_remainder(builder, in[0], in[1])};
    if (instruction.op == Op::Switch && builder.type_of(in[0]) == Type::I64) {
      return narrow_switch(builder, instruction);
    }
    const bool is_root = instruction.op == Op::Builtin && instruction.name.starts_with("sqrt.");
    if (instruction.op != Op::FloatDiv && !is_root) return std::nullopt;
    const Type type = builder.type_of(in[0]);
    if (target.divides_exactly || (module.relaxed_math && type == Type::F32)) return std::nullopt;
    return std::vector{
        builder.append(builtin_call(is_root ? "exact_sqrt" : "exact_divide", in), type)};
  };
  ir::expand_instructions(module.functions.front(), expand);
}

void avoid_mesa_faults(ir::Module& module) {
  const auto expand = [&](Builder& builder, const Instruction& instruction) -> ir::Expansion {
    const std::vector<Value>& in = instruction.operands;
    switch (instruction.op) {
      case Op::Constant: {
        const Type type = builder.type_of(instruction.result());
        if (!ir::is_float(type) || instruction.immediate != 0) return std::nullopt;
        return std::vector{hidden_zero(builder, type)};
      }
      case Op::SignedLess:
      case Op::SignedLessEqual:
      case Op::SignedMin:
      case Op::SignedMax:
        if (builder.type_of(in[0]) != Type::I64) return std::nullopt;
        return std::vector{compare_without_sign(builder, instruction.op, in[0], in[1])};
      case Op::SignedToFloat:
      case Op::UnsignedToFloat:
        if (builder.type_of(in[0]) != Type::I64) return std::nullopt;
        return std::vector{disguised(builder, append_again(builder, instruction).front())};
      case Op::Atomic: {
        Instruction changed = instruction;
        changed.operands.back() = disguised(builder, in.back());
        return append_again(builder, std::move(changed));
      }
      default: return std::nullopt;
    }
  };
  ir::expand_instructions(module.functions.front(), expand);
}

void avoid_nvidia_faults(ir::Module& module) {
  ir::Function& kernel = module.functions.front();
  const bool has_16_bits = has_values_of_width(kernel, 16);
  const bool has_narrow_numbers = has_16_bits || has_values_of_width(kernel, 8);
  const bool truncates_doubles = has_step(kernel, is_double_to_integer);
  const bool has_whole_longs = has_step(kernel, makes_whole_long);
  hide_saturation(kernel, has_narrow_numbers);
  if (has_16_bits) hide_byte_swaps(kernel);
  hide_operands(kernel, has_narrow_numbers);
  if (truncates_doubles) hide_rounded_doubles(kernel);
  if (has_whole_longs) hide_lowest_bit_masks(kernel);
  hide_chosen_addresses(kernel);
}

std::vector<std::string> guard_loops(ir::Module& module) {
  std::vector<std::string> places;
  const auto expand = [&](Builder& builder, const Instruction& loop) -> ir::Expansion {
    if (loop.op != Op::Loop) return std::nullopt;
    places.push_back(ir::describe(module, loop.location));
    return guard_loop(builder, loop, places.size());
  };
  ir::expand_instructions(module.functions.front(), expand);
  return places;
}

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
