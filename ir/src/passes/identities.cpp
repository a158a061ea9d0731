// The algebra that Folder applies. Every rule holds for all operands, wherever they are computed.
#include <bit>

#include "folder.hpp"

namespace gantry::ir {
namespace {

using Rewrite = std::optional<Value>;

bool is_extension(Op op) { return op == Op::SignExtend || op == Op::ZeroExtend; }

// x + c, merged with an addition of a constant that defines x.
Rewrite add_constant(Folder& folder, const Expression& sum, std::uint64_t addend) {
  const Expression inner = folder.definition(sum.operands[0]);
  if (inner.op != Op::Add || inner.no_signed_wrap != sum.no_signed_wrap) return {};
  const auto first = folder.bits_of(inner.operands[1]);
  if (!first) return {};
  const auto is_negative = [&](std::uint64_t bits) { return as_signed(sum.type, bits) < 0; };
  const std::uint64_t total = *first + addend;
  const bool overflows =
      is_negative(*first) == is_negative(addend) && is_negative(total) != is_negative(addend);
  return folder.binary(Op::Add, inner.operands[0], folder.constant(sum.type, total),
                       sum.no_signed_wrap && !overflows);
}

Rewrite bitwise_with_constant(Folder& folder, const Expression& e, std::uint64_t bits) {
  const auto [left, right, unused] = e.operands;
  const bool is_all_ones = as_signed(e.type, bits) == -1;
  if (bits == 0) return e.op == Op::And ? right : left;
  if (is_all_ones && e.op != Op::Xor) return e.op == Op::And ? left : right;

  const Expression inner = folder.definition(left);
  if (inner.op == e.op && folder.bits_of(inner.operands[1])) {
    return folder.binary(e.op, inner.operands[0], folder.binary(e.op, inner.operands[1], right));
  }
  const auto inverse = inverse_of(inner);  // Only a Bool has one, so this is its negation.
  return inverse ? Rewrite{folder.make(*inverse)} : Rewrite{};
}

Rewrite arithmetic_with_constant(Folder& folder, const Expression& e, std::uint64_t bits) {
  const Value left = e.operands[0];
  const Value right = e.operands[1];
  const auto with = [&](Op op, std::uint64_t operand, bool no_signed_wrap = false) {
    return folder.binary(op, left, folder.constant(e.type, operand), no_signed_wrap);
  };
  const bool is_power = std::has_single_bit(bits);
  const int exponent = std::countr_zero(bits);
  switch (e.op) {
    case Op::Add: return bits == 0 ? left : add_constant(folder, e, bits);
    case Op::Sub:
      return with(Op::Add, -bits, e.no_signed_wrap && as_unsigned(e.type, -bits) != bits);
    case Op::Mul:
      if (bits <= 1) return bits == 0 ? right : left;
      // A shift could not say that it does not wrap.
      return is_power && !e.no_signed_wrap ? with(Op::ShiftLeft, exponent) : Rewrite{};
    case Op::UnsignedDiv: return is_power ? with(Op::UnsignedShiftRight, exponent) : Rewrite{};
    case Op::UnsignedRem: return is_power ? with(Op::And, bits - 1) : Rewrite{};
    case Op::SignedDiv: return bits == 1 ? left : Rewrite{};
    case Op::SignedRem: return bits == 1 ? folder.constant(e.type, 0) : Rewrite{};
    case Op::ShiftLeft:
    case Op::SignedShiftRight:
    case Op::UnsignedShiftRight: return bits == 0 ? left : Rewrite{};
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise_with_constant(folder, e, bits);
    default: return {};
  }
}

Rewrite simplify_arithmetic(Folder& folder, const Expression& e) {
  const auto [left, right, unused] = e.operands;
  if (const auto bits = folder.bits_of(right)) return arithmetic_with_constant(folder, e, *bits);
  if (left == right) {
    if (e.op == Op::Sub || e.op == Op::Xor) return folder.constant(e.type, 0);
    const bool is_extremum = e.op >= Op::SignedMin && e.op <= Op::UnsignedMax;
    if (is_extremum || e.op == Op::And || e.op == Op::Or) return left;
  }
  if (e.type == Type::Bool && folder.negation_of(left) == right) {
    return folder.boolean(e.op != Op::And);
  }
  const Expression inner = folder.definition(right);
  if (e.op == Op::Sub && inner.op == Op::Sub && inner.operands[0] == left) return inner.operands[1];
  return {};
}

Rewrite simplify_integer_comparison(Folder& folder, const Expression& e) {
  const Value left = e.operands[0];
  const Value right = e.operands[1];
  const bool is_equality = e.op == Op::Equal || e.op == Op::NotEqual;
  if (left == right) {
    return folder.boolean(e.op == Op::Equal || e.op == Op::SignedLessEqual ||
                          e.op == Op::UnsignedLessEqual);
  }
  if (e.op == Op::UnsignedLessEqual && folder.bits_of(left) == 0) return folder.boolean(true);
  const auto bits = folder.bits_of(right);
  if (!bits) return {};
  if (e.op == Op::UnsignedLess && *bits == 0) return folder.boolean(false);

  const Expression inner = folder.definition(left);
  if (is_equality && inner.op == Op::VariableAddress) return folder.boolean(e.op == Op::NotEqual);

  // Where the left side has two possible values, the comparison is a choice between two answers.
  const auto choose = [&](Value condition, Value if_true, Value if_false) {
    return folder.select(condition, folder.binary(e.op, if_true, right),
                         folder.binary(e.op, if_false, right));
  };
  const auto [source, if_true, if_false] = inner.operands;
  if (folder.type_of(left) == Type::Bool) {
    return choose(left, folder.boolean(true), folder.boolean(false));
  }
  if (is_extension(inner.op) && folder.type_of(source) == Type::Bool) {
    const Value one = folder.unary(inner.op, folder.boolean(true), inner.type);
    return choose(source, one, folder.constant(inner.type, 0));
  }
  if (inner.op == Op::Select && folder.bits_of(if_true) && folder.bits_of(if_false)) {
    return choose(source, if_true, if_false);
  }
  return {};
}

// `value`, or the side that it takes if it is itself a choice on `condition`.
Value choice_given(Folder& folder, Value value, Value condition, bool holds) {
  if (value == condition) return folder.boolean(holds);
  const Expression inner = folder.definition(value);
  if (inner.op != Op::Select) return value;
  if (inner.operands[0] == condition) return inner.operands[holds ? 1 : 2];
  return folder.negation_of(condition) == inner.operands[0] ? inner.operands[holds ? 2 : 1] : value;
}

// The Bool of which an integer is the zero extension.
Rewrite as_flag(Folder& folder, Value value) {
  const Expression e = folder.definition(value);
  if (e.op == Op::Constant && e.immediate <= 1) return folder.boolean(e.immediate != 0);
  const bool is_flag = e.op == Op::ZeroExtend && folder.type_of(e.operands[0]) == Type::Bool;
  return is_flag ? e.operands[0] : Rewrite{};
}

Rewrite select_bools(Folder& folder, Value condition, Value if_true, Value if_false) {
  if (const auto bits = folder.bits_of(if_true)) {
    return *bits != 0 ? folder.binary(Op::Or, condition, if_false)
                      : folder.binary(Op::And, folder.logical_not(condition), if_false);
  }
  if (const auto bits = folder.bits_of(if_false)) {
    return *bits != 0 ? folder.binary(Op::Or, folder.logical_not(condition), if_true)
                      : folder.binary(Op::And, condition, if_true);
  }
  return {};
}

Rewrite simplify_select(Folder& folder, const Expression& e) {
  const auto [condition, if_true, if_false] = e.operands;
  if (const auto holds = folder.bits_of(condition)) return *holds != 0 ? if_true : if_false;
  if (if_true == if_false) return if_true;
  const Expression test = folder.definition(condition);
  if (test.op == Op::Xor && folder.bits_of(test.operands[1])) {
    return folder.select(test.operands[0], if_false, if_true);
  }
  const Value first = choice_given(folder, if_true, condition, true);
  const Value second = choice_given(folder, if_false, condition, false);
  if (first != if_true || second != if_false) return folder.select(condition, first, second);

  if (e.type == Type::Bool) return select_bools(folder, condition, if_true, if_false);
  if (!is_integer(e.type)) return {};
  const Rewrite true_flag = as_flag(folder, if_true);
  const Rewrite false_flag = as_flag(folder, if_false);
  if (!true_flag || !false_flag) return {};
  return folder.unary(Op::ZeroExtend, folder.select(condition, *true_flag, *false_flag), e.type);
}

Rewrite simplify_unary(Folder& folder, const Expression& e) {
  const Expression inner = folder.definition(e.operands[0]);
  if (inner.arity != 1) return {};
  const Value source = inner.operands[0];
  const Type source_type = folder.type_of(source);
  const bool returns = source_type == e.type;
  switch (e.op) {
    case Op::Truncate:
      if (inner.op != Op::Truncate && !is_extension(inner.op)) return {};
      if (returns) return source;
      return folder.unary(source_type > e.type ? Op::Truncate : inner.op, source, e.type);
    case Op::SignExtend:
    case Op::ZeroExtend:
      if (inner.op != e.op && inner.op != Op::ZeroExtend) return {};
      return folder.unary(inner.op, source, e.type);
    case Op::FloatConvert:
      return inner.op == e.op && returns && inner.type > e.type ? source : Rewrite{};
    case Op::Bitcast:
    case Op::FloatNegate: return inner.op == e.op && returns ? source : Rewrite{};
    default: return {};
  }
}

Rewrite simplify_offset(Folder& folder, const Expression& e) {
  const auto [pointer, bytes, unused] = e.operands;
  if (folder.bits_of(bytes) == 0) return pointer;
  const Expression inner = folder.definition(pointer);
  if (inner.op != Op::Offset || !folder.bits_of(inner.operands[1])) return {};
  const auto [base, fixed, also_unused] = inner.operands;
  if (folder.bits_of(bytes)) {
    return folder.binary(Op::Offset, base, folder.binary(Op::Add, fixed, bytes));
  }
  return folder.binary(Op::Offset, folder.binary(Op::Offset, base, bytes), fixed);
}

}  // namespace

std::optional<Value> apply_identities(Folder& folder, const Expression& expression) {
  const Op op = expression.op;
  if (is_integer_arithmetic(op)) return simplify_arithmetic(folder, expression);
  if (op >= Op::Equal && op <= Op::UnsignedLessEqual) {
    return simplify_integer_comparison(folder, expression);
  }
  if (op == Op::Select) return simplify_select(folder, expression);
  if (op == Op::Offset) return simplify_offset(folder, expression);
  return expression.arity == 1 ? simplify_unary(folder, expression) : Rewrite{};
}

}  // namespace gantry::ir
