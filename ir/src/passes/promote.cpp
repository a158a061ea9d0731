#include "gantry/ir/passes/promote.hpp"

#include <map>
#include <utility>

#include "gantry/ir/builder.hpp"
#include "gantry/ir/walk.hpp"
#include "slices.hpp"

namespace gantry::ir {
namespace {

Value bits_of(Builder& builder, Value value) {
  return builder.reinterpret(value, integer_type(bit_width(builder.type_of(value))));
}

class Promoter {
 public:
  Promoter(Function& function, const Slices& slices)
      : function_(function),
        slices_(slices),
        loaded_(function.types.size()),
        contents_(slices.size()) {}

  // `carried` are the slices that the block yields, and gives to its exits.
  void rewrite(Block& block, std::span<const std::size_t> carried) {
    std::vector<Instruction> original = std::exchange(block.instructions, {});
    block.instructions.reserve(original.size());
    Builder builder(function_, block);
    for (Instruction& instruction : original) {
      builder.set_location(instruction.location);
      if (replace(builder, instruction)) continue;
      substitute(instruction.operands);
      if (instruction.op == Op::BreakIf) append_contents(builder, carried, instruction.operands);
      if (!instruction.blocks.empty()) rewrite_construct(builder, instruction);
      block.instructions.push_back(std::move(instruction));
    }
    substitute(block.yields);
    append_contents(builder, carried, block.yields);
  }

 private:
  Value substitute(Value value) const { return loaded_[index_of(value)].value_or(value); }
  void substitute(std::vector<Value>& values) const {
    for (Value& value : values) value = substitute(value);
  }

  // Flags are carried as Bools, which backends keep in masks and predicates.
  Type carried_type(std::size_t slice) const {
    return slices_[slice].is_flag ? Type::Bool : slices_[slice].type;
  }

  Value content(Builder& builder, std::size_t slice) const {
    return contents_[slice] ? *contents_[slice] : builder.constant(carried_type(slice), 0);
  }

  void append_contents(Builder& builder, std::span<const std::size_t> slices,
                       std::vector<Value>& values) const {
    for (const std::size_t slice : slices) values.push_back(content(builder, slice));
  }

  void define_contents(std::span<const std::size_t> slices, std::vector<Value>& values) {
    for (const std::size_t slice : slices) {
      contents_[slice] = values.emplace_back(function_.new_value(carried_type(slice)));
    }
  }

  void rewrite_construct(Builder& builder, Instruction& construct) {
    const std::span<const std::size_t> written = slices_.written_by(construct);
    if (construct.op == Op::Loop) {
      append_contents(builder, written, construct.operands);
      define_contents(written, construct.blocks[0].parameters);
    }
    std::vector<std::optional<Value>> on_entry;
    on_entry.reserve(written.size());
    for (const std::size_t slice : written) on_entry.push_back(contents_[slice]);
    for (Block& block : construct.blocks) {
      for (std::size_t i = 0; i < written.size(); ++i) contents_[written[i]] = on_entry[i];
      rewrite(block, written);
    }
    define_contents(written, construct.results);
  }

  // Returns whether the instruction concerns a promoted variable, and so is done with.
  bool replace(Builder& builder, const Instruction& instruction) {
    if (instruction.op == Op::VariableAddress || instruction.op == Op::Offset) {
      return slices_.place_of(instruction.result()).has_value();
    }
    if (instruction.op != Op::Load && instruction.op != Op::Store) return false;
    std::optional<Place> place = slices_.place_of(instruction.operands[0]);
    if (!place) return false;
    for (const Value scalar : moved_values(instruction)) {
      const Type type = function_.type_of(scalar);
      if (instruction.op == Op::Load) {
        loaded_[index_of(scalar)] = read(builder, *place, type);
      } else {
        write(builder, *place, substitute(scalar));
      }
      place = *place + byte_size(type);
    }
    return true;
  }

  std::uint64_t bit_position(std::size_t slice, Place scalar) const {
    return 8 * (slices_[slice].start.offset - scalar.offset);
  }

  Value read(Builder& builder, Place place, Type type) {
    const auto parts = slices_.under(place, type);
    if (parts.size() == 1) {
      const Value whole = content(builder, parts[0]);
      return slices_[parts[0]].is_flag ? builder.convert(Op::ZeroExtend, whole, type)
                                       : builder.reinterpret(whole, type);
    }
    const Type wide = integer_type(bit_width(type));
    Value joined = builder.constant(wide, 0);
    for (const std::size_t part : parts) {
      const Value bits = builder.resize(bits_of(builder, content(builder, part)), wide, false);
      const Value count = builder.constant(wide, bit_position(part, place));
      joined = builder.binary(Op::Or, joined, builder.binary(Op::ShiftLeft, bits, count));
    }
    joined = builder.reinterpret(joined, type);
    for (const std::size_t part : parts) {
      parts_[{joined, bit_position(part, place)}] = content(builder, part);
    }
    return joined;
  }

  void write(Builder& builder, Place place, Value value) {
    const Type type = function_.type_of(value);
    const auto parts = slices_.under(place, type);
    for (const std::size_t part : parts) {
      const Slice& slice = slices_[part];
      const Value piece = parts.size() == 1
                              ? value
                              : extract(builder, value, bit_position(part, place), slice.type);
      contents_[part] = slice.is_flag
                            ? builder.binary(Op::NotEqual, piece, builder.constant(type, 0))
                            : builder.reinterpret(piece, slice.type);
    }
  }

  // As many bits as `type` has, from `position` up.
  Value extract(Builder& builder, Value value, std::uint64_t position, Type type) {
    const auto known = parts_.find({value, position});
    if (known != parts_.end() && bit_width(function_.type_of(known->second)) == bit_width(type)) {
      return known->second;
    }
    const Value bits = bits_of(builder, value);
    const Value count = builder.constant(function_.type_of(bits), position);
    return builder.resize(builder.binary(Op::UnsignedShiftRight, bits, count),
                          integer_type(bit_width(type)), false);
  }

  Function& function_;
  const Slices& slices_;
  std::vector<std::optional<Value>> loaded_;    // What replaces each result of a load.
  std::vector<std::optional<Value>> contents_;  // Of each slice, if it has been written.
  // What each joined value was made of, by bit position, so that a struct copied in wide pieces
  // keeps its fields apart.
  std::map<std::pair<Value, std::uint64_t>, Value> parts_;
};

}  // namespace

bool promote_variables(Function& function) {
  if (function.variables.empty()) return false;
  const Slices slices(function);
  if (slices.size() == 0) return false;
  Promoter(function, slices).rewrite(function.body, {});
  return true;
}

}  // namespace gantry::ir
