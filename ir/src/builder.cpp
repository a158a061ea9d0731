#include "gantry/ir/builder.hpp"

#include <algorithm>
#include <utility>

namespace gantry::ir {

Instruction& Builder::append(Instruction instruction, std::span<const Type> result_types) {
  instruction.location = location_;
  for (const Type type : result_types) instruction.results.push_back(function_->new_value(type));
  return block_->instructions.emplace_back(std::move(instruction));
}

Value Builder::append(Instruction instruction, Type result_type) {
  return append(std::move(instruction), std::span{&result_type, 1}).result();
}

void Builder::insert(Instruction instruction) {
  block_->instructions.push_back(std::move(instruction));
}

Block Builder::block(const Body& body) {
  Block nested;
  Block* const outer = std::exchange(block_, &nested);
  const Location outer_location = location_;
  nested.yields = body();
  block_ = outer;
  location_ = outer_location;
  return nested;
}

Value Builder::constant(Type type, std::uint64_t bits) {
  return append({.op = Op::Constant, .immediate = as_unsigned(type, bits)}, type);
}

Value Builder::launch_query(Op op, unsigned axis) {
  return append({.op = op, .index = axis}, op == Op::WorkDimensions ? Type::I32 : Type::I64);
}

Value Builder::binary(Op op, Value left, Value right, bool no_signed_wrap) {
  return append({.op = op, .operands = {left, right}, .no_signed_wrap = no_signed_wrap},
                is_comparison(op) ? Type::Bool : type_of(left));
}

// The guard looks only at the divisor, which is often the same for all work-items.
Value Builder::divide(Op op, Value dividend, Value divisor) {
  const Type type = type_of(dividend);
  const Value one = constant(type, 1);
  const Value by_zero = binary(Op::Equal, divisor, constant(type, 0));
  if (op == Op::UnsignedDiv || op == Op::UnsignedRem) {
    return binary(op, dividend, select(by_zero, one, divisor));
  }
  const Value minus_one = constant(type, ~std::uint64_t{0});
  const Value by_minus_one = binary(Op::Equal, divisor, minus_one);
  const Value result =
      binary(op, dividend, select(binary(Op::Or, by_zero, by_minus_one), one, divisor));
  return op == Op::SignedRem ? result
                             : binary(Op::Mul, result, select(by_minus_one, minus_one, one));
}

Value Builder::shift(Op op, Value value, Value count) {
  const Type type = type_of(value);
  const Value resized = resize(count, type, false);
  return binary(op, value, binary(Op::And, resized, constant(type, bit_width(type) - 1)));
}

Value Builder::select(Value condition, Value if_true, Value if_false) {
  return append({.op = Op::Select, .operands = {condition, if_true, if_false}}, type_of(if_true));
}

Value Builder::convert(Op op, Value value, Type type) {
  return append({.op = op, .operands = {value}}, type);
}

Value Builder::reinterpret(Value value, Type type) {
  if (type_of(value) == type) return value;
  if (!is_integer(type_of(value)) && !is_integer(type)) {
    value = convert(Op::Bitcast, value, integer_type(bit_width(type)));
  }
  return convert(Op::Bitcast, value, type);
}

Value Builder::resize(Value value, Type type, bool is_signed) {
  if (type_of(value) == type) return value;
  if (bit_width(type) < bit_width(type_of(value))) return convert(Op::Truncate, value, type);
  return convert(is_signed ? Op::SignExtend : Op::ZeroExtend, value, type);
}

Value Builder::variable(Variable variable) {
  const Type type = variable.pointer_type;
  const auto index = static_cast<std::uint32_t>(function_->variables.size());
  function_->variables.push_back(std::move(variable));
  return append({.op = Op::VariableAddress, .index = index}, type);
}

Value Builder::offset(Value pointer, Value bytes) { return binary(Op::Offset, pointer, bytes); }

Value Builder::load(Type type, Value pointer) {
  return append({.op = Op::Load, .operands = {pointer}, .immediate = byte_size(type)}, type);
}

void Builder::store(Value pointer, Value value) {
  append({.op = Op::Store, .operands = {pointer, value}, .immediate = byte_size(type_of(value))});
}

void Builder::barrier(std::uint32_t scopes) { append({.op = Op::Barrier, .index = scopes}); }

std::vector<Value> Builder::if_else(Value condition, const Body& then_body, const Body& else_body) {
  Instruction branch{.op = Op::If, .operands = {condition}};
  branch.blocks.push_back(block(then_body));
  branch.blocks.push_back(block(else_body));
  const std::vector<Type> result_types = types_of(branch.blocks.front().yields);
  return append(std::move(branch), result_types).results;
}

void Builder::if_then(Value condition, const std::function<void()>& then_body) {
  const Body nothing = [] { return std::vector<Value>{}; };
  const Body yielding_nothing = [&] {
    then_body();
    return nothing();
  };
  if_else(condition, yielding_nothing, nothing);
}

std::vector<Value> Builder::loop(
    std::vector<Value> initial,
    const std::function<std::vector<Value>(std::span<const Value>)>& body,
    std::uint32_t unroll_hint) {
  std::vector<Value> parameters;
  parameters.reserve(initial.size());
  for (const Value value : initial) parameters.push_back(function_->new_value(type_of(value)));

  Instruction repeated{.op = Op::Loop, .operands = std::move(initial), .index = unroll_hint};
  Block& iteration = repeated.blocks.emplace_back(block([&] { return body(parameters); }));
  iteration.parameters = std::move(parameters);

  std::vector<Type> result_types;
  const auto exit = std::ranges::find(iteration.instructions, Op::BreakIf, &Instruction::op);
  if (exit != iteration.instructions.end()) {
    result_types = types_of(std::span{exit->operands}.subspan(1));
  }
  return append(std::move(repeated), result_types).results;
}

void Builder::break_if(Value condition, std::span<const Value> results) {
  Instruction exit{.op = Op::BreakIf, .operands = {condition}};
  exit.operands.insert(exit.operands.end(), results.begin(), results.end());
  append(std::move(exit));
}

std::vector<Type> Builder::types_of(std::span<const Value> values) const {
  std::vector<Type> types;
  types.reserve(values.size());
  for (const Value value : values) types.push_back(type_of(value));
  return types;
}

}  // namespace gantry::ir
