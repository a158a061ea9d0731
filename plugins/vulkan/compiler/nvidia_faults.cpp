// What NVIDIA's compiler gets wrong.
#include <algorithm>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>

#include "compiler/passes.hpp"
#include "compiler/rewriting.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::vulkan {
namespace {

using ir::Builder;
using ir::Instruction;
using ir::Op;
using ir::Type;
using ir::Value;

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

}  // namespace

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

}  // namespace gantry::vulkan
