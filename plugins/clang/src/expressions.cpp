#include <clang/Basic/Builtins.h>

#include "function.hpp"

namespace gantry::frontend {
namespace {

// The most syntax nodes that are evaluated needlessly in order to save a branch.
constexpr int kSpeculationBudget = 24;

bool is_cheap_builtin(const clang::FunctionDecl* callee) {
  constexpr std::array kNames = std::to_array<llvm::StringRef>({
      "abs",
      "ceil",
      "clamp",
      "copysign",
      "fabs",
      "floor",
      "fma",
      "fmax",
      "fmin",
      "isfinite",
      "isinf",
      "isnan",
      "mad",
      "max",
      "min",
      "select",
      "signbit",
      "trunc",
  });
  if (callee == nullptr || !callee->isImplicit()) return false;
  return callee->getName().starts_with("get_") || llvm::is_contained(kNames, callee->getName());
}

// Whether `node` itself has no effect, costs little and reads at most a private variable.
bool is_harmless(const Expr& node) {
  if (node.getType().isVolatileQualified() || node.getType()->isVoidType()) return false;
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(&node)) {
    return name->getType().getAddressSpace() != clang::LangAS::opencl_local;
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(&node)) return unary->isArithmeticOp();
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(&node)) {
    const bool divides =
        binary->getOpcode() == clang::BO_Div || binary->getOpcode() == clang::BO_Rem;
    return !binary->isAssignmentOp() &&
           (!divides || isa<clang::IntegerLiteral>(binary->getRHS()->IgnoreParenImpCasts()));
  }
  if (const auto* member = dyn_cast<clang::MemberExpr>(&node)) return !member->isArrow();
  if (const auto* part = dyn_cast<clang::ExtVectorElementExpr>(&node)) return !part->isArrow();
  if (const auto* call = dyn_cast<clang::CallExpr>(&node)) {
    return is_cheap_builtin(call->getDirectCallee()) || call->getBuiltinCallee() != 0;
  }
  return isa<clang::IntegerLiteral, clang::FloatingLiteral, clang::CharacterLiteral,
             clang::CXXBoolLiteralExpr, clang::ParenExpr, clang::CastExpr, clang::AsTypeExpr,
             clang::ConditionalOperator, clang::CompoundLiteralExpr, clang::InitListExpr>(node);
}

bool fits_budget(const Stmt* node, int& budget) {
  const auto* expression = llvm::dyn_cast_or_null<Expr>(node);
  if (expression == nullptr || !is_harmless(*expression)) return false;
  if (!isa<clang::ParenExpr, clang::ImplicitCastExpr>(node) && --budget < 0) return false;
  // NAN is a call, but its argument is not evaluated.
  const auto* call = dyn_cast<clang::CallExpr>(node);
  if (call != nullptr && call->getBuiltinCallee() == clang::Builtin::BI__builtin_nanf) return true;
  return llvm::all_of(node->children(),
                      [&](const Stmt* child) { return fits_budget(child, budget); });
}

// Whether it is better to evaluate `expression` always than to branch around it.
bool can_speculate(const Expr* expression) {
  int budget = kSpeculationBudget;
  return fits_budget(expression, budget);
}

}  // namespace

Values FunctionLowering::value(const Expr* expression) {
  expression = expression->IgnoreParens();
  const At at(*this, *expression);
  const QualType type = expression->getType();
  if (type->isImageType()) return image(*expression);
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(expression)) {
    return value(literal->getInitializer());
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(expression)) return lower_list(*list);
  if (expression->isGLValue() ||
      isa<clang::MemberExpr, clang::ArraySubscriptExpr, clang::ExtVectorElementExpr>(expression)) {
    return read(expression);
  }
  if (const auto* conversion = dyn_cast<clang::CastExpr>(expression))
    return lower_cast(*conversion);
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression)) return lower_unary(*unary);
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(expression))
    return lower_binary(*binary);
  if (const auto* invocation = dyn_cast<clang::CallExpr>(expression)) return call(*invocation);
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(expression)) {
    return lower_conditional(*choice);
  }
  if (const auto* same_bits = dyn_cast<clang::AsTypeExpr>(expression)) {
    const Expr* source = same_bits->getSrcExpr();
    const Shape shape = shape_of(type);
    if (shape_of(source->getType()).type == Type::Bool)
      fail(where_, "a bool has no bits to reinterpret");
    return emit_.reinterpret(value(source), shape);
  }
  if (const auto* block = dyn_cast<clang::StmtExpr>(expression)) {
    const Expr* result = lower_all_but_value(*block);
    return result != nullptr ? value(result) : Values{};
  }
  if (isa<clang::ImplicitValueInitExpr>(expression)) return zeros(shape_of(type));
  // Literals, enumerators, sizeof and their like.
  if (auto known = constant_value(*expression)) return *known;
  fail(where_, "this kind of expression is not supported");
}

Value FunctionLowering::condition(const Expr* expression) {
  expression = expression->IgnoreParens();
  const At at(*this, *expression);
  if (!expression->getType()->isScalarType()) fail(where_, "a condition must be a scalar");
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(expression)) {
    if (binary->isComparisonOp()) return lower_comparison(*binary).front();
    if (binary->isLogicalOp()) return lower_logical(*binary).front();
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression);
      unary != nullptr && unary->getOpcode() == clang::UO_LNot) {
    return emit_.logical_not(condition(unary->getSubExpr()));
  }
  if (const auto* promotion = dyn_cast<clang::ImplicitCastExpr>(expression);
      promotion != nullptr && promotion->getSubExpr()->getType()->isBooleanType()) {
    return scalar(promotion->getSubExpr());
  }
  return emit_.is_nonzero(scalar(expression));
}

void FunctionLowering::discard(const Expr* expression) {
  const auto* unary = dyn_cast<clang::UnaryOperator>(expression->IgnoreParens());
  const bool names_void = unary != nullptr && unary->getType()->isVoidType();
  if (expression->isGLValue() || names_void || is_aggregate(expression->getType())) {
    place(expression);
  } else {
    value(expression);
  }
}

std::optional<Values> FunctionLowering::constant_value(const Expr& expression) {
  const auto components = evaluate_components(expression, context_);
  if (!components) return std::nullopt;
  const Type type = shape_of(expression.getType()).type;
  return each_component(components->size(),
                        [&](unsigned index) { return emit_.constant(type, (*components)[index]); });
}

Values FunctionLowering::lower_cast(const clang::CastExpr& expression) {
  const Expr* operand = expression.getSubExpr();
  const QualType type = expression.getType();
  switch (expression.getCastKind()) {
    case clang::CK_LValueToRValue:
    case clang::CK_NoOp: return value(operand);
    case clang::CK_IntToOCLSampler: return {emit_.resize(scalar(operand), Type::I32, false)};
    case clang::CK_ToVoid: discard(operand); return {};
    case clang::CK_ArrayToPointerDecay: return {address_of(operand, type)};
    case clang::CK_NullToPointer:
    case clang::CK_ZeroToOCLOpaqueType: return zeros(shape_of(type));
    case clang::CK_AddressSpaceConversion:
      // Clang declares wait_group_events with a generic pointer, which counts as private here.
      if (shape_of(operand->getType()).type == shape_of(type).type) return value(operand);
      if (auto null = constant_value(expression)) return *null;
      fail(where_, "a pointer cannot change its address space");
    case clang::CK_BitCast:
      if (type->isPointerType()) return value(operand);
      return emit_.reinterpret(value(operand), shape_of(type));
    case clang::CK_VectorSplat: return convert(value(operand), operand->getType(), type);
    case clang::CK_BooleanToSignedIntegral:
      return {emit_.resize(condition(operand), shape_of(type).type, true)};
    case clang::CK_IntegralToBoolean:
    case clang::CK_FloatingToBoolean:
    case clang::CK_PointerToBoolean: return {condition(operand)};
    case clang::CK_FloatingCast:
      // Clang reads a literal as a double even for a device that has none.
      if (isa<clang::FloatingLiteral, clang::CallExpr>(operand->IgnoreParens())) {
        if (auto known = constant_value(expression)) return *known;
      }
      [[fallthrough]];
    case clang::CK_IntegralCast:
    case clang::CK_IntegralToFloating:
    case clang::CK_FloatingToIntegral:
    case clang::CK_IntegralToPointer:
    case clang::CK_PointerToIntegral: return convert(value(operand), operand->getType(), type);
    default:
      shape_of(type);  // An unsupported type is the better message.
      fail(where_, "this kind of conversion is not supported");
  }
}

// The braces of a scalar's or vector's initialiser, or the parentheses of a vector literal.
Values FunctionLowering::lower_list(const clang::InitListExpr& list) {
  const Shape shape = shape_of(list.getType());
  Values values;
  for (const Expr* item : list.inits()) llvm::append_range(values, value(item));
  if (values.size() < shape.width) values.resize(shape.width, emit_.zero(shape.type));
  return values;
}

Values FunctionLowering::lower_conditional(const clang::ConditionalOperator& expression) {
  const Expr* test = expression.getCond();
  const auto arm = [&](const Expr* taken) {
    if (!expression.getType()->isVoidType()) return value(taken);
    discard(taken);
    return Values{};
  };
  const bool by_component = test->getType()->isVectorType();
  Values holds = by_component ? value(test) : Values{condition(test)};
  if (by_component) {
    for (Value& one : holds) one = emit_.top_bit(one);
  } else if (!can_speculate(expression.getTrueExpr()) ||
             !can_speculate(expression.getFalseExpr())) {
    const Nested nested = program_.nest_block(where_);
    return emit_.if_else(
        holds.front(), [&] { return arm(expression.getTrueExpr()); },
        [&] { return arm(expression.getFalseExpr()); });
  }
  const Values if_true = emit_.speculate([&] { return arm(expression.getTrueExpr()); });
  const Values if_false = emit_.speculate([&] { return arm(expression.getFalseExpr()); });
  return each_component(shape_of(expression.getType()).width, [&](unsigned index) {
    return emit_.select(component(holds, index), component(if_true, index),
                        component(if_false, index));
  });
}

// Gives Bools.
Values FunctionLowering::lower_logical(const clang::BinaryOperator& expression) {
  const bool is_and = expression.getOpcode() == clang::BO_LAnd;
  const Op op = is_and ? Op::And : Op::Or;
  if (expression.getType()->isVectorType()) {
    const Values left = value(expression.getLHS());
    const Values right = value(expression.getRHS());
    return each_component(shape_of(expression.getType()).width, [&](unsigned index) {
      const Value first = emit_.is_nonzero(component(left, index));
      return emit_.binary(op, first, emit_.is_nonzero(component(right, index)));
    });
  }
  const Value left = condition(expression.getLHS());
  const Emitter::Body right = [&] { return Values{condition(expression.getRHS())}; };
  if (can_speculate(expression.getRHS()))
    return {emit_.binary(op, left, emit_.speculate(right).front())};
  const Nested nested = program_.nest_block(where_);
  const Emitter::Body decided = [&] { return Values{emit_.boolean(!is_and)}; };
  return is_and ? emit_.if_else(left, right, decided) : emit_.if_else(left, decided, right);
}

Values FunctionLowering::convert(const Values& values, QualType from, QualType to) {
  const Shape source = shape_of(from);
  const Shape target = shape_of(to);
  Values converted = values;
  for (Value& one : converted) one = emit_.cast(one, source, target);
  converted.resize(target.width, converted.front());
  return converted;
}

Values FunctionLowering::zeros(Shape shape) {
  Values values(shape.width, emit_.zero(shape.type));
  return values;
}

Values FunctionLowering::truths(const Values& conditions, QualType type) {
  const Shape shape = shape_of(type);
  return each_component(shape.width, [&](unsigned i) { return emit_.truth(conditions[i], shape); });
}

}  // namespace gantry::frontend
