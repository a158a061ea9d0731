// printf, as a record in the report buffer; see gantry_report_site.
#include "function.hpp"
#include "gantry/error.hpp"
#include "gantry/ir/report.hpp"
#include "gantry/support/print_format.hpp"

namespace gantry::frontend {
namespace {

std::string known_text(const Expr& expression, const clang::ASTContext& context, const char* what) {
  const Expr* named = expression.IgnoreParenCasts();
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(named)) {
    const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
    if (variable != nullptr && variable->getType().isConstant(context) &&
        variable->getAnyInitializer() != nullptr) {
      named = variable->getAnyInitializer()->IgnoreParenCasts();
    }
  }
  const auto* literal = dyn_cast<clang::StringLiteral>(named);
  if (literal == nullptr)
    fail(expression.getExprLoc(), std::string(what) + " must be a string literal");
  return literal->getBytes().split('\0').first.str();
}

// A float stays one, so that printing it needs no doubles.
const Expr* without_promotion(const Expr* argument) {
  const auto* promotion = dyn_cast<clang::ImplicitCastExpr>(argument);
  const bool widens = promotion != nullptr && promotion->getCastKind() == clang::CK_FloatingCast;
  return widens ? promotion->getSubExpr() : argument;
}

// Also sets the length of a real's conversion, to say which type the word holds.
Value printed_word(Emitter& emit, Value value, Shape shape, support::Conversion& conversion) {
  if (!conversion.is_real()) return emit.cast(value, shape, {Type::I64, true});
  const Type real = shape.type == Type::F64 ? Type::F64 : Type::F32;
  conversion.bits = bit_width(real);
  return emit.resize(emit.bits_of(emit.cast(value, shape, {real})), Type::I64, false);
}

support::PrintFormat format_of(const Expr& expression, const clang::ASTContext& context) {
  try {
    return support::parse_print_format(known_text(expression, context, "printf's format"));
  } catch (const Error& error) {
    fail(expression.getExprLoc(), error.what());
  }
}

}  // namespace

// Strings are known when compiling, so they become part of the site's format.
Value FunctionLowering::call_printf(const clang::CallExpr& expression) {
  support::PrintFormat format = format_of(*expression.getArg(0), context_);
  Values words;
  unsigned next = 1;
  for (auto& [text, conversion] : format) {
    if (!conversion) continue;
    const std::string name = "'" + conversion->spelling() + "'";
    if (next == expression.getNumArgs()) fail(where_, "printf has no argument for " + name);
    const Expr* argument = without_promotion(expression.getArg(next++));
    if (conversion->letter == 's') {
      text +=
          support::padded(*conversion, known_text(*argument, context_, "the argument for '%s'"));
      conversion.reset();
      continue;
    }
    const Shape shape = shape_of(argument->getType());
    if (shape.width != conversion->components ||
        (is_pointer(shape.type) && conversion->is_real())) {
      fail(argument->getExprLoc(),
           name + " cannot print '" + spelling_of(argument->getType()) + "'");
    }
    for (const Value one : value(argument))
      words.push_back(printed_word(emit_, one, shape, *conversion));
  }
  while (next < expression.getNumArgs()) discard(expression.getArg(next++));

  const std::uint32_t site =
      program_.add_report_site({GANTRY_REPORT_PRINT, support::spelling_of(format),
                                static_cast<std::uint32_t>(words.size()), emit_.location()});
  const Value fits = ir::write_record(emit_, implicit(Implicit::ReportBuffer),
                                      emit_.constant(Type::I32, site), words);
  return emit_.resize(emit_.logical_not(fits), Type::I32, true);
}

}  // namespace gantry::frontend
