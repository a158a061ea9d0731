#include "print/expressions.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include "gantry/error.hpp"

namespace gantry::ir {
namespace {

bool is_narrow_integer(Type type) { return type == Type::I8 || type == Type::I16; }

struct InfixOperator {
  std::string_view symbol;
  bool is_signed = false;
};

// For a minimum or maximum, the comparison under which the left operand is the result.
InfixOperator infix_operator(const Instruction& instruction, Type type) {
  // Signed arithmetic tells the compiler that nothing wraps, so it can widen and unroll loops.
  const bool never_wraps = instruction.no_signed_wrap && !is_narrow_integer(type);
  const bool is_logical = type == Type::Bool;
  switch (instruction.op) {
    case Op::Add: return {"+", never_wraps};
    case Op::Sub: return {"-", never_wraps};
    case Op::Mul: return {"*", never_wraps};
    case Op::FloatAdd: return {"+"};
    case Op::FloatSub: return {"-"};
    case Op::FloatMul: return {"*"};
    case Op::SignedDiv: return {"/", true};
    case Op::UnsignedDiv:
    case Op::FloatDiv: return {"/"};
    case Op::SignedRem: return {"%", true};
    case Op::UnsignedRem: return {"%"};
    case Op::ShiftLeft: return {"<<"};
    case Op::SignedShiftRight: return {">>", true};
    case Op::UnsignedShiftRight: return {">>"};
    case Op::And: return {is_logical ? "&&" : "&"};
    case Op::Or: return {is_logical ? "||" : "|"};
    case Op::Xor: return {is_logical ? "!=" : "^"};
    case Op::Equal:
    case Op::FloatEqual: return {"=="};
    case Op::NotEqual:
    case Op::FloatNotEqual: return {"!="};
    case Op::SignedLess:
    case Op::SignedMin: return {"<", true};
    case Op::UnsignedLess:
    case Op::UnsignedMin:
    case Op::FloatLess: return {"<"};
    case Op::SignedLessEqual: return {"<=", true};
    case Op::UnsignedLessEqual:
    case Op::FloatLessEqual: return {"<="};
    case Op::SignedMax: return {">", true};
    case Op::UnsignedMax: return {">"};
    default:
      throw Error(GANTRY_ERROR_INTERNAL,
                  fmt::format("'{}' was not lowered before printing", name_of(instruction.op)));
  }
}

}  // namespace

std::string comma_separated(Operands operands) {
  std::string list;
  for (const Operand& operand : operands) list += (list.empty() ? "" : ", ") + operand.text;
  return list;
}

std::string substitute(std::string_view pattern, Operands operands) {
  fmt::dynamic_format_arg_store<fmt::format_context> texts;
  for (const Operand& operand : operands) texts.push_back(operand.text);
  return fmt::vformat(pattern, texts);
}

Operand Expressions::operand(Value value) const {
  const Type type = kernel_.type_of(value);
  const std::optional<std::uint64_t> bits = definitions_.constant(value);
  return {value, type, bits ? literal(type, *bits) : fmt::format("v{}", index_of(value))};
}

std::vector<Operand> Expressions::operands(std::span<const Value> values) const {
  std::vector<Operand> written;
  written.reserve(values.size());
  for (const Value value : values) written.push_back(operand(value));
  return written;
}

// A float is written as its bits: that is exact in every language, for infinities and NaNs too.
std::string Expressions::literal(Type type, std::uint64_t bits) const {
  if (type == Type::Bool) return bits != 0 ? "true" : "false";
  if (is_pointer(type)) return dialect_.null_pointer(type);
  const Type integer = integer_type(bit_width(type));
  std::string text = is_float(type) ? fmt::format("{:#x}", bits) : fmt::format("{}", bits);
  text += integer == Type::I64 ? "ul" : "u";
  if (is_narrow_integer(integer)) text = dialect_.cast(dialect_.type_name(integer), text);
  return is_float(type) ? dialect_.bitcast(integer, type, text) : text;
}

std::string Expressions::of(const Instruction& instruction) const {
  const std::vector<Operand> in = operands(instruction.operands);
  const Type type = kernel_.type_of(instruction.result());
  const Op op = instruction.op;
  if (is_conversion(op)) return conversion(op, in[0], type);
  switch (op) {
    case Op::Argument: return dialect_.argument(instruction.index);
    case Op::LocalId:
    case Op::LocalSize:
    case Op::GroupId:
      return dialect_.cast(dialect_.type_name(type), dialect_.hardware_id(op, instruction.index));
    case Op::FloatNegate: return "-" + in[0].text;
    case Op::FloatMulAdd: return dialect_.multiply_add(in);
    case Op::Select: return substitute("{0} ? {1} : {2}", in);
    case Op::VariableAddress: return dialect_.variable_address(instruction.index);
    case Op::ConstantAddress: return dialect_.constant_address(instruction.index);
    case Op::Offset: return dialect_.offset(in[0], in[1]);
    case Op::Atomic: return dialect_.atomic(static_cast<AtomicOp>(instruction.index), in);
    case Op::Builtin: return dialect_.builtin(instruction.name, in);
    default: return infix(instruction, in);
  }
}

std::string Expressions::infix(const Instruction& instruction, Operands in) const {
  const Type type = kernel_.type_of(instruction.result());
  const auto [symbol, is_signed] = infix_operator(instruction, type);
  std::string text =
      fmt::format("{} {} {}", promoted(in[0], is_signed), symbol, promoted(in[1], is_signed));
  if (instruction.op >= Op::SignedMin && instruction.op <= Op::UnsignedMax) {
    return text + substitute(" ? {0} : {1}", in);
  }
  if (is_integer(type) && (is_signed || is_narrow_integer(type))) {
    return dialect_.cast(dialect_.type_name(type), "(" + text + ")");
  }
  return text;
}

std::string Expressions::conversion(Op op, const Operand& from, Type to) const {
  if (from.type == Type::Bool) {
    const std::uint64_t truth = op == Op::SignExtend ? as_unsigned(to, ~std::uint64_t{0}) : 1;
    return fmt::format("{} ? {} : {}", from.text, literal(to, truth), literal(to, 0));
  }
  if (op == Op::Bitcast) return dialect_.bitcast(from.type, to, from.text);
  if (is_float(from.type)) return dialect_.convert_float(op, from, to);
  const bool is_signed = op == Op::SignExtend || op == Op::SignedToFloat;
  return dialect_.cast(dialect_.type_name(to), promoted(from, is_signed));
}

// C would promote a narrow integer to a signed int, whose products can overflow, and GLSL not at
// all.
std::string Expressions::promoted(const Operand& operand, bool is_signed) const {
  std::string text = operand.text;
  if (is_signed) text = dialect_.cast(dialect_.signed_type_name(operand.type), text);
  if (!is_narrow_integer(operand.type)) return text;
  return dialect_.cast(
      is_signed ? dialect_.signed_type_name(Type::I32) : dialect_.type_name(Type::I32), text);
}

}  // namespace gantry::ir
