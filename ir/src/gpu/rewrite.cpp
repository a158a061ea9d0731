#include "gantry/ir/gpu/rewrite.hpp"

#include <algorithm>
#include <utility>

namespace gantry::ir {

void expand_instructions(Function& function,
                         const std::function<Expansion(Builder&, const Instruction&)>& expand) {
  std::vector<std::optional<Value>> stand_ins(function.types.size());
  const auto update = [&](std::vector<Value>& values) {
    for (Value& value : values) value = stand_ins[index_of(value)].value_or(value);
  };
  const std::function<void(Block&)> visit = [&](Block& block) {
    Builder builder(function, block);
    for (Instruction& instruction : std::exchange(block.instructions, {})) {
      update(instruction.operands);
      for (Block& nested : instruction.blocks) visit(nested);
      builder.set_location(instruction.location);
      if (const Expansion values = expand(builder, instruction)) {
        for (std::size_t i = 0; i < values->size(); ++i) {
          stand_ins[index_of(instruction.results[i])] = (*values)[i];
        }
      } else {
        block.instructions.push_back(std::move(instruction));
      }
    }
    update(block.yields);
  };
  visit(function.body);
}

std::vector<Value> regroup(Builder& builder, std::span<const Value> values, Type type) {
  const Type old_type = builder.type_of(values.front());
  if (old_type == type) return {values.begin(), values.end()};
  const unsigned old_width = bit_width(old_type);
  const unsigned width = bit_width(type);
  const Type wider = integer_type(std::max(old_width, width));
  const auto widened_at = [&](std::size_t bit) {
    const Value bits = builder.reinterpret(values[bit / old_width], integer_type(old_width));
    return builder.resize(bits, wider, false);
  };
  const auto shifted = [&](Op op, Value value, unsigned count) {
    return count == 0 ? value : builder.binary(op, value, builder.constant(wider, count));
  };

  std::vector<Value> regrouped;
  for (std::size_t bit = 0; bit < values.size() * old_width; bit += width) {
    Value bits = shifted(Op::UnsignedShiftRight, widened_at(bit), bit % old_width);
    for (unsigned part = old_width; part < width; part += old_width) {
      bits = builder.binary(Op::Or, bits, shifted(Op::ShiftLeft, widened_at(bit + part), part));
    }
    const Value narrowed = builder.resize(bits, integer_type(width), false);
    regrouped.push_back(builder.reinterpret(narrowed, type));
  }
  return regrouped;
}

std::optional<ByteOfWord> as_byte_of_word(const Function& function, const Definitions& definitions,
                                          Value value) {
  const Instruction* cut = definitions[value];
  if (cut == nullptr || cut->op != Op::Truncate || function.type_of(value) != Type::I8 ||
      function.type_of(cut->operands[0]) != Type::I32) {
    return std::nullopt;
  }
  const Instruction* shift = definitions[cut->operands[0]];
  const bool is_shifted = shift != nullptr && shift->op == Op::UnsignedShiftRight;
  const auto count = is_shifted ? definitions.constant(shift->operands[1]) : std::nullopt;
  if (count && *count % 8 == 0) return ByteOfWord{shift->operands[0], *count / 8};
  return ByteOfWord{cut->operands[0], 0};
}

}  // namespace gantry::ir
