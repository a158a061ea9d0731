#include "compiler/rewriting.hpp"

#include <array>
#include <utility>

namespace gantry::vulkan {
namespace {

using ir::Builder;
using ir::Instruction;
using ir::Op;
using ir::Type;
using ir::Value;

Value as_type(Builder& builder, Value value, Type type) {
  return builder.type_of(value) == type ? value : builder.convert(Op::Bitcast, value, type);
}

}  // namespace

Instruction builtin_call(std::string name, std::vector<Value> operands) {
  return {.op = Op::Builtin, .operands = std::move(operands), .name = std::move(name)};
}

std::vector<Value> append_again(Builder& builder, Instruction changed,
                                std::optional<Type> added_result) {
  std::vector<Type> types;
  for (const Value result : std::exchange(changed.results, {})) {
    types.push_back(builder.type_of(result));
  }
  if (added_result) types.push_back(*added_result);
  return builder.append(std::move(changed), types).results;
}

Value hidden_zero(Builder& builder, Type type) {
  const Value zero = builder.append(builtin_call("zero"), Type::I32);
  const Type integer = ir::integer_type(ir::bit_width(type));
  return as_type(builder,
                 integer == Type::I64
                     ? ir::regroup(builder, std::array{zero, zero}, integer).front()
                     : builder.resize(zero, integer, false),
                 type);
}

Value disguised(Builder& builder, Value number) {
  const Type type = builder.type_of(number);
  const Type integer = ir::integer_type(ir::bit_width(type));
  const Value zero = hidden_zero(builder, integer);
  const Value bits = builder.binary(Op::Xor, as_type(builder, number, integer), zero);
  return as_type(builder, bits, type);
}

}  // namespace gantry::vulkan
