// printf, as a record in the report buffer; see gantry_report_site.
#include "function.hpp"
#include "gantry/error.hpp"
#include "gantry/support/print_format.hpp"

namespace gantry::frontend {
namespace {

constexpr std::uint64_t kWordBytes = sizeof(std::uint64_t);
constexpr std::uint64_t kRecordsStart = 2;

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

// Gives whether the record fitted.
Value write_record(Emitter& emit, Value buffer, std::uint32_t site, const Values& words) {
  const auto number = [&](std::uint64_t bits) { return emit.constant(Type::I32, bits); };
  const auto header = [&](std::uint64_t offset) {
    return emit.load_vector({Type::I32}, emit.offset_by(buffer, offset), 4, true).front();
  };
  const Value room = emit.binary(Op::Sub, header(kWordBytes), number(kRecordsStart));
  const Value length = number(1 + words.size());
  const Emitter::Body reserve = [&] {
    const auto add = static_cast<std::uint32_t>(ir::AtomicOp::Add);
    return Values{
        emit.append({.op = Op::Atomic, .operands = {buffer, length}, .index = add}, Type::I32)};
  };
  const Value start = emit.if_else(emit.binary(Op::UnsignedLessEqual, header(0), room), reserve,
                                   [&] { return Values{room}; })
                          .front();

  const Value record =
      emit.element(emit.offset_by(buffer, kRecordsStart * kWordBytes), start, false, kWordBytes);
  emit.if_then(emit.binary(Op::UnsignedLess, start, room),
               [&] { emit.store_vector(record, {number(site), header(4)}, kWordBytes); });
  const Value fits = emit.binary(Op::UnsignedLessEqual, emit.binary(Op::Add, start, length), room);
  emit.if_then(fits, [&] {
    for (std::size_t i = 0; i < words.size(); ++i)
      emit.store(emit.offset_by(record, (1 + i) * kWordBytes), words[i]);
  });
  return fits;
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
  const Value fits = write_record(emit_, implicit(Implicit::ReportBuffer), site, words);
  return emit_.resize(emit_.logical_not(fits), Type::I32, true);
}

}  // namespace gantry::frontend
