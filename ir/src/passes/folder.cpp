#include "folder.hpp"

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include "gantry/ir/evaluate.hpp"

namespace gantry::ir {
namespace {

// How far an assumption is followed into the Ands and Ors that make it up.
constexpr unsigned kAssumptionDepth = 4;

bool is_commutative(Op op) {
  switch (op) {
    case Op::Add:
    case Op::Mul:
    case Op::SignedMin:
    case Op::SignedMax:
    case Op::UnsignedMin:
    case Op::UnsignedMax:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::FloatAdd:
    case Op::FloatMul:
    case Op::Equal:
    case Op::NotEqual:
    case Op::FloatEqual:
    case Op::FloatNotEqual: return true;
    default: return false;
  }
}

// The same for a + b as for b + a.
Expression key_of(Expression expression) {
  auto& [left, right, unused] = expression.operands;
  if (is_commutative(expression.op) && right < left) std::swap(left, right);
  return expression;
}

}  // namespace

std::optional<Expression> inverse_of(Expression comparison) {
  switch (comparison.op) {
    case Op::Equal: comparison.op = Op::NotEqual; return comparison;
    case Op::NotEqual: comparison.op = Op::Equal; return comparison;
    case Op::FloatEqual: comparison.op = Op::FloatNotEqual; return comparison;
    case Op::FloatNotEqual: comparison.op = Op::FloatEqual; return comparison;
    case Op::SignedLess: comparison.op = Op::SignedLessEqual; break;
    case Op::SignedLessEqual: comparison.op = Op::SignedLess; break;
    case Op::UnsignedLess: comparison.op = Op::UnsignedLessEqual; break;
    case Op::UnsignedLessEqual: comparison.op = Op::UnsignedLess; break;
    default: return std::nullopt;
  }
  std::swap(comparison.operands[0], comparison.operands[1]);
  return comparison;
}

std::size_t Folder::Hash::operator()(const Expression& expression) const {
  std::uint64_t hash =
      static_cast<unsigned>(expression.op) << 8 | static_cast<unsigned>(expression.type);
  const auto mix = [&](std::uint64_t word) { hash = hash * 0x9e3779b97f4a7c15 + word; };
  for (const Value operand : expression.operands) mix(index_of(operand));
  mix(expression.index);
  mix(expression.immediate);
  return hash;
}

Folder::Folder(Function& function) : function_(function) {
  open_scope();
  open_scope();
}

void Folder::finish() {
  std::vector<Instruction> rest = close_scope();
  std::vector<Instruction>& body = function_.body.instructions = close_scope();
  body.insert(body.end(), std::move_iterator{rest.begin()}, std::move_iterator{rest.end()});
}

void Folder::open_scope() {
  scopes_.push_back({static_cast<std::uint32_t>(is_open_.size())});
  is_open_.push_back(true);
}

std::vector<Instruction> Folder::close_scope() {
  Scope closed = std::move(scopes_.back());
  scopes_.pop_back();
  is_open_[closed.id] = false;
  return std::move(closed.instructions);
}

Value Folder::make(Expression expression) {
  if (expression.arity != 0) {
    if (const auto value = evaluate_constants(expression)) return *value;
    auto& [left, right, unused] = expression.operands;
    if (is_commutative(expression.op) && bits_of(left)) std::swap(left, right);
    if (const auto value = apply_identities(*this, expression)) return *value;
  }
  if (const auto existing = find(expression); existing && is_visible(*existing)) return *existing;

  Scope& scope = expression.arity == 0 ? scopes_.front() : scopes_.back();
  const Value value = function_.new_value(expression.type);
  nodes_.push_back({expression, scope.id});
  latest_[key_of(expression)] = value;
  const auto* const operands = expression.operands.data();
  scope.instructions.push_back({.op = expression.op,
                                .operands{operands, operands + expression.arity},
                                .results = {value},
                                .index = expression.index,
                                .immediate = expression.immediate,
                                .no_signed_wrap = expression.no_signed_wrap,
                                .location = location_});
  return value;
}

Value Folder::constant(Type type, std::uint64_t bits) {
  return make({.op = Op::Constant, .type = type, .immediate = as_unsigned(type, bits)});
}

Value Folder::unary(Op op, Value operand, Type type) {
  return make({.op = op, .type = type, .arity = 1, .operands = {operand}});
}

Value Folder::binary(Op op, Value left, Value right, bool no_signed_wrap) {
  return make({.op = op,
               .type = is_comparison(op) ? Type::Bool : type_of(left),
               .arity = 2,
               .no_signed_wrap = no_signed_wrap,
               .operands = {left, right}});
}

Value Folder::select(Value condition, Value if_true, Value if_false) {
  return make({.op = Op::Select,
               .type = type_of(if_true),
               .arity = 3,
               .operands = {condition, if_true, if_false}});
}

Value Folder::new_value(Type type) {
  nodes_.push_back({.scope = scopes_.back().id});
  return function_.new_value(type);
}

void Folder::append(Instruction instruction) {
  scopes_.back().instructions.push_back(std::move(instruction));
}

void Folder::readmit(Instruction instruction) {
  for (const Value result : instruction.results) {
    Node& node = nodes_[index_of(result)];
    node.scope = scopes_.back().id;
    if (node.expression.no_signed_wrap && !instruction.no_signed_wrap) {
      latest_.erase(key_of(node.expression));
      node.expression.no_signed_wrap = false;
    }
  }
  append(std::move(instruction));
}

std::optional<std::uint64_t> Folder::bits_of(Value value) const {
  const Expression& expression = nodes_[index_of(value)].expression;
  return expression.op == Op::Constant ? std::optional{expression.immediate} : std::nullopt;
}

std::optional<Value> Folder::evaluate_constants(const Expression& expression) {
  std::array<std::uint64_t, 3> operands{};
  for (unsigned i = 0; i < expression.arity; ++i) {
    const auto bits = bits_of(expression.operands[i]);
    if (!bits) return std::nullopt;
    operands[i] = *bits;
  }
  const std::uint64_t result =
      evaluate(expression.op, type_of(expression.operands[0]), expression.type, operands);
  if (is_pointer(expression.type) && result != 0) return std::nullopt;
  return constant(expression.type, result);
}

std::optional<Value> Folder::find(const Expression& expression) const {
  const auto found = latest_.find(key_of(expression));
  return found == latest_.end() ? std::nullopt : std::optional{found->second};
}

std::optional<Value> Folder::negation_of(Value condition) const {
  const Expression own = definition(condition);
  if (const auto inverse = inverse_of(own)) return find(*inverse);
  const auto truth = find({.op = Op::Constant, .immediate = 1});
  if (!truth) return std::nullopt;
  if (own.op == Op::Xor && own.operands[1] == *truth) return own.operands[0];
  return find({.op = Op::Xor, .arity = 2, .operands = {condition, *truth}});
}

std::optional<bool> Folder::assumption(Value condition) const {
  const Node& node = nodes_[index_of(condition)];
  if (!node.assumed_in || !is_open_[*node.assumed_in]) return std::nullopt;
  return node.is_assumed_true;
}

void Folder::assume(Value condition, bool holds, unsigned depth) {
  if (depth > kAssumptionDepth || bits_of(condition) || assumption(condition)) return;
  Node& node = nodes_[index_of(condition)];
  node.assumed_in = scopes_.back().id;
  node.is_assumed_true = holds;
  const auto [left, right, unused] = node.expression.operands;
  if (node.expression.op == (holds ? Op::And : Op::Or)) {
    assume(left, holds, depth + 1);
    assume(right, holds, depth + 1);
  } else if (node.expression.op == Op::Xor && bits_of(right)) {
    assume(left, !holds, depth + 1);
  }
}

Value Folder::under_assumptions(Value value) {
  if (type_of(value) != Type::Bool) return value;
  if (const auto holds = assumption(value)) return boolean(*holds);
  const auto negation = negation_of(value);
  const auto fails = negation ? assumption(*negation) : std::nullopt;
  return fails ? boolean(!*fails) : value;
}

}  // namespace gantry::ir
