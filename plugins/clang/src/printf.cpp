// printf, as a record in the report buffer; see gantry_report_site.
#include "function.hpp"
#include "gantry/error.hpp"
#include "gantry/ir/report.hpp"
#include "gantry/support/print_format.hpp"

namespace gantry::frontend {
namespace {

constexpr std::size_t kMaxPrintVariants = 256;

// A `%s` of the format, and the texts that it may print.
struct TextChoice {
  std::size_t piece;
  std::vector<std::string> texts;
};

std::string known_text(const Expr& expression, const clang::ASTContext& context, const char* what) {
  const Expr* named = expression.IgnoreParenCasts();
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(named)) {
    const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
    if (variable != nullptr && variable->getType().isConstant(context) &&
        variable->getAnyInitializer() != nullptr) {
      named = variable->getAnyInitializer()->IgnoreParenCasts();
    }
  }
  if (const auto* name = dyn_cast<clang::PredefinedExpr>(named)) named = name->getFunctionName();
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

// `format` with a text in place of each `%s`. The digits of `variant` say which, the last lowest.
support::PrintFormat with_texts(support::PrintFormat format, llvm::ArrayRef<TextChoice> choices,
                                std::size_t variant) {
  for (const TextChoice& choice : llvm::reverse(choices)) {
    auto& [text, conversion] = format[choice.piece];
    text += support::padded(*conversion, choice.texts[variant % choice.texts.size()]);
    conversion.reset();
    variant /= choice.texts.size();
  }
  return format;
}

}  // namespace

// Adds the literals that `?:` may pick to `texts`, and gives the index of the one that it does.
Value FunctionLowering::choose_text(const Expr& argument, std::vector<std::string>& texts) {
  const auto* choice = dyn_cast<clang::ConditionalOperator>(argument.IgnoreParenCasts());
  if (choice == nullptr) {
    texts.push_back(known_text(argument, context_, "the argument for '%s'"));
    return emit_.constant(Type::I32, texts.size() - 1);
  }
  const Value holds = condition(choice->getCond());
  const Nested nested = program_.nest_block(where_);
  const Emitter::Body if_true = [&] { return Values{choose_text(*choice->getTrueExpr(), texts)}; };
  const Emitter::Body if_false = [&] {
    return Values{choose_text(*choice->getFalseExpr(), texts)};
  };
  return emit_.if_else(holds, if_true, if_false).front();
}

// Strings are known when compiling, so they become part of the format, and the call has one site
// for each combination of them.
Value FunctionLowering::call_printf(const clang::CallExpr& expression) {
  support::PrintFormat format = format_of(*expression.getArg(0), context_);
  Values words;
  unsigned next = 1;
  std::vector<TextChoice> choices;
  std::size_t variants = 1;
  Value variant = emit_.zero(Type::I32);
  for (std::size_t piece = 0; piece < format.size(); ++piece) {
    std::optional<support::Conversion>& conversion = format[piece].conversion;
    if (!conversion) continue;
    const std::string name = "'" + conversion->spelling() + "'";
    if (next == expression.getNumArgs()) fail(where_, "printf has no argument for " + name);
    const Expr* argument = without_promotion(expression.getArg(next++));
    if (conversion->letter == 's') {
      std::vector<std::string> texts;
      const Value chosen = choose_text(*argument, texts);
      variants *= texts.size();
      if (variants > kMaxPrintVariants) {
        fail(where_, "printf may choose among at most " + std::to_string(kMaxPrintVariants) +
                         " combinations of strings");
      }
      const Value count = emit_.constant(Type::I32, texts.size());
      variant = emit_.binary(Op::Add, emit_.binary(Op::Mul, variant, count), chosen);
      choices.push_back({piece, std::move(texts)});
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

  const auto add_site = [&](std::size_t index) {
    return program_.add_report_site({GANTRY_REPORT_PRINT,
                                     support::spelling_of(with_texts(format, choices, index)),
                                     static_cast<std::uint32_t>(words.size()), emit_.location()});
  };
  const Value site = emit_.binary(Op::Add, variant, emit_.constant(Type::I32, add_site(0)));
  for (std::size_t index = 1; index < variants; ++index) add_site(index);
  const Value fits = ir::write_record(emit_, implicit(Implicit::ReportBuffer), site, words);
  return emit_.resize(emit_.logical_not(fits), Type::I32, true);
}

}  // namespace gantry::frontend
