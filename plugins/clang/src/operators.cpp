#include "function.hpp"

namespace gantry::frontend {
namespace {

Comparison comparison_for(clang::BinaryOperatorKind kind) {
  switch (kind) {
    case clang::BO_LT: return Comparison::Less;
    case clang::BO_GT: return Comparison::Greater;
    case clang::BO_LE: return Comparison::LessEqual;
    case clang::BO_GE: return Comparison::GreaterEqual;
    case clang::BO_EQ: return Comparison::Equal;
    default: return Comparison::NotEqual;
  }
}

// Narrower integers are computed as int and then wrap, and vectors wrap as they do in Clang.
bool never_wraps(Shape shape) {
  return shape.is_signed && shape.width == 1 && bit_width(shape.type) >= 32;
}

Value apply_operator(Emitter& emit, clang::BinaryOperatorKind kind, Shape shape, Value left,
                     Value right) {
  const auto either_kind = [&](Op for_floats, Op for_integers) {
    return emit.binary(is_float(shape.type) ? for_floats : for_integers, left, right,
                       never_wraps(shape));
  };
  switch (kind) {
    case clang::BO_Add: return either_kind(Op::FloatAdd, Op::Add);
    case clang::BO_Sub: return either_kind(Op::FloatSub, Op::Sub);
    case clang::BO_Mul: return either_kind(Op::FloatMul, Op::Mul);
    case clang::BO_Div:
      if (is_float(shape.type)) return emit.binary(Op::FloatDiv, left, right);
      return emit.divide(shape.is_signed ? Op::SignedDiv : Op::UnsignedDiv, left, right);
    case clang::BO_Rem:
      return emit.divide(shape.is_signed ? Op::SignedRem : Op::UnsignedRem, left, right);
    case clang::BO_Shl: return emit.shift(Op::ShiftLeft, left, right);
    case clang::BO_Shr:
      return emit.shift(shape.is_signed ? Op::SignedShiftRight : Op::UnsignedShiftRight, left,
                        right);
    case clang::BO_And: return emit.binary(Op::And, left, right);
    case clang::BO_Or: return emit.binary(Op::Or, left, right);
    default: return emit.binary(Op::Xor, left, right);
  }
}

// Looks through what produces no instruction.
const Expr* without_no_ops(const Expr* expression) {
  while (true) {
    expression = expression->IgnoreParens();
    const auto* conversion = dyn_cast<clang::CastExpr>(expression);
    const auto* unary = dyn_cast<clang::UnaryOperator>(expression);
    if (conversion != nullptr && conversion->getCastKind() == clang::CK_NoOp) {
      expression = conversion->getSubExpr();
    } else if (unary != nullptr && unary->getOpcode() == clang::UO_Plus) {
      expression = unary->getSubExpr();
    } else {
      return expression;
    }
  }
}

}  // namespace

// The factors of a term that FP_CONTRACT lets a sum fuse.
struct FunctionLowering::Product {
  Values left;
  Values right;
  bool is_negated = false;
};

// Evaluates `term` as a Product, if Clang would fuse it into `sum`. Otherwise emits nothing.
std::optional<FunctionLowering::Product> FunctionLowering::fusable_product(
    const clang::BinaryOperator& sum, clang::BinaryOperatorKind kind, const Expr* term) {
  if (!clang::BinaryOperator::isAdditiveOp(kind) || !term->getType()->hasFloatingRepresentation() ||
      sum.getFPFeaturesInEffect(context_.getLangOpts()).getFPContractMode() ==
          clang::LangOptions::FPM_Off) {
    return std::nullopt;
  }
  const Expr* inner = without_no_ops(term);
  const auto* sign = dyn_cast<clang::UnaryOperator>(inner);
  const bool is_negated = sign != nullptr && sign->getOpcode() == clang::UO_Minus;
  if (is_negated) inner = without_no_ops(sign->getSubExpr());
  const auto* product = dyn_cast<clang::BinaryOperator>(inner);
  if (product == nullptr || product->getOpcode() != clang::BO_Mul ||
      product->isEvaluatable(context_)) {
    return std::nullopt;
  }
  const bool is_subtracted = kind == clang::BO_Sub && term == sum.getRHS();
  return Product{value(product->getLHS()), value(product->getRHS()), is_negated != is_subtracted};
}

Values FunctionLowering::multiply_add(const Product& product, const Values& addend) {
  return each_component(addend.size(), [&](unsigned index) {
    const Value left = component(product.left, index);
    return emit_.multiply_add(product.is_negated ? emit_.negate(left) : left,
                              component(product.right, index), addend[index]);
  });
}

Values FunctionLowering::arithmetic(clang::BinaryOperatorKind kind, QualType type,
                                    const Values& left, const Values& right) {
  const Shape shape = shape_of(type);
  return each_component(shape.width, [&](unsigned index) {
    return apply_operator(emit_, kind, shape, component(left, index), component(right, index));
  });
}

Value FunctionLowering::advance(Value pointer, std::int64_t step, Value count,
                                QualType count_type) {
  return emit_.element(pointer, count, shape_of(count_type).is_signed, step);
}

// The bytes by which adding or subtracting one moves a pointer.
std::int64_t FunctionLowering::step_of(QualType pointer, bool subtracts) const {
  const auto size = static_cast<std::int64_t>(layout_.size_of(pointer->getPointeeType()));
  return subtracts ? -size : size;
}

Value FunctionLowering::address_of(const Expr* object, QualType pointer) {
  const Place target = place(object);
  if (!target.components.empty() || emit_.type_of(target.address) != shape_of(pointer).type) {
    fail(where_, "the address of this object cannot be taken");
  }
  return target.address;
}

Values FunctionLowering::lower_unary(const clang::UnaryOperator& expression) {
  const Expr* operand = expression.getSubExpr();
  const QualType type = expression.getType();
  if (expression.isIncrementDecrementOp()) return lower_increment(expression);
  if (expression.getOpcode() == clang::UO_AddrOf) return {address_of(operand, type)};
  if (!expression.isArithmeticOp()) fail(where_, "this operator is not supported");
  if (expression.getOpcode() == clang::UO_LNot && !type->isVectorType()) {
    return truths({condition(&expression)}, type);
  }
  const Shape shape = shape_of(type);
  Values values = value(operand);
  for (Value& one : values) {
    switch (expression.getOpcode()) {
      case clang::UO_Minus: one = emit_.negate(one, never_wraps(shape)); break;
      case clang::UO_Not: one = emit_.complement(one); break;
      case clang::UO_LNot:
        one = emit_.truth(emit_.logical_not(emit_.is_nonzero(one)), shape);
        break;
      default: break;
    }
  }
  return values;
}

Values FunctionLowering::lower_increment(const clang::UnaryOperator& expression) {
  const QualType type = expression.getType();
  const Place target = place(expression.getSubExpr());
  const Values before = load(target);
  Values after;
  if (type->isPointerType()) {
    after = {emit_.offset_by(before.front(), step_of(type, expression.isDecrementOp()))};
  } else {
    const QualType computed = type->isBooleanType() ? context_.IntTy : type;
    const Values one = convert({emit_.constant(Type::I32, 1)}, context_.IntTy, computed);
    const auto kind = expression.isIncrementOp() ? clang::BO_Add : clang::BO_Sub;
    after =
        convert(arithmetic(kind, computed, convert(before, type, computed), one), computed, type);
  }
  store(target, after);
  return expression.isPrefix() ? after : before;
}

Values FunctionLowering::lower_binary(const clang::BinaryOperator& expression) {
  const Expr* left = expression.getLHS();
  const Expr* right = expression.getRHS();
  const QualType type = expression.getType();
  if (expression.isComparisonOp()) return truths(lower_comparison(expression), type);
  if (expression.isLogicalOp()) return truths(lower_logical(expression), type);
  if (expression.isCompoundAssignmentOp()) {
    return lower_compound_assignment(cast<clang::CompoundAssignOperator>(expression));
  }
  if (expression.isCommaOp()) {
    discard(left);
    return value(right);
  }
  if (expression.isAssignmentOp()) {
    Values values = value(right);
    store(place(left), values);
    return values;
  }
  if (left->getType()->isPointerType() || right->getType()->isPointerType()) {
    return {lower_pointer_arithmetic(expression)};
  }

  const clang::BinaryOperatorKind kind = expression.getOpcode();
  if (const auto product = fusable_product(expression, kind, left)) {
    Values addend = value(right);
    if (kind == clang::BO_Sub) {
      for (Value& one : addend) one = emit_.negate(one);
    }
    return multiply_add(*product, addend);
  }
  const Values first = value(left);
  if (const auto product = fusable_product(expression, kind, right)) {
    return multiply_add(*product, first);
  }
  return arithmetic(kind, type, first, value(right));
}

// Gives Bools.
Values FunctionLowering::lower_comparison(const clang::BinaryOperator& expression) {
  const Shape shape = shape_of(expression.getLHS()->getType());
  const Values left = value(expression.getLHS());
  const Values right = value(expression.getRHS());
  return each_component(shape.width, [&](unsigned index) {
    return emit_.compare(comparison_for(expression.getOpcode()), left[index],
                         component(right, index), shape.is_signed);
  });
}

Values FunctionLowering::lower_compound_assignment(
    const clang::CompoundAssignOperator& expression) {
  const auto kind = clang::BinaryOperator::getOpForCompoundAssignment(expression.getOpcode());
  const Expr* operand = expression.getRHS();
  const QualType type = expression.getType();
  const QualType computed = expression.getComputationResultType();

  const std::optional<Product> product = fusable_product(expression, kind, operand);
  const Values right = product ? Values{} : value(operand);
  const Place target = place(expression.getLHS());
  Values values = load(target);
  if (type->isPointerType()) {
    values = {advance(values.front(), step_of(type, kind == clang::BO_Sub), right.front(),
                      operand->getType())};
  } else if (computed->isPointerType() || computed->isVectorType() != type->isVectorType()) {
    fail(where_, "the result of this operation does not fit its left side");
  } else {
    values = convert(values, type, computed);
    values = product ? multiply_add(*product, values) : arithmetic(kind, computed, values, right);
    values = convert(values, computed, type);
  }
  store(target, values);
  return values;
}

Value FunctionLowering::lower_pointer_arithmetic(const clang::BinaryOperator& expression) {
  const QualType left_type = expression.getLHS()->getType();
  const QualType right_type = expression.getRHS()->getType();
  const Value left = scalar(expression.getLHS());
  const Value right = scalar(expression.getRHS());
  if (!left_type->isPointerType())
    return advance(right, step_of(right_type, false), left, left_type);
  if (!right_type->isPointerType()) {
    const std::int64_t step = step_of(left_type, expression.getOpcode() == clang::BO_Sub);
    return advance(left, step, right, right_type);
  }
  const Value end = emit_.bits_of(left);
  const Value bytes = emit_.binary(Op::Sub, end, emit_.bits_of(right));
  return emit_.divide(Op::SignedDiv, bytes, emit_.constant(Type::I64, step_of(left_type, false)));
}

}  // namespace gantry::frontend
