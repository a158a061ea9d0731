#include "gantry/ir/print/c_dialect.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gantry::ir {
namespace {

std::string byte_array(std::string_view name, std::uint64_t size, std::uint32_t alignment) {
  return fmt::format("uchar {}[{}] __attribute__((aligned({})))", name,
                     std::max<std::uint64_t>(size, 1), alignment);
}

}  // namespace

// Not tgamma: drivers lose the sign of a result that underflows.
bool is_common_math_function(std::string_view function) {
  static constexpr std::string_view kFunctions[] = {
      "acos",  "acosh",    "asin",  "asinh", "atan", "atan2", "atanh",     "cbrt",
      "ceil",  "copysign", "cos",   "cosh",  "erf",  "erfc",  "exp",       "exp10",
      "exp2",  "expm1",    "fabs",  "floor", "fma",  "fmax",  "fmin",      "fmod",
      "hypot", "log",      "log10", "log1p", "log2", "pow",   "remainder", "rint",
      "round", "rsqrt",    "sin",   "sinh",  "sqrt", "tan",   "tanh",      "trunc"};
  return std::ranges::find(kFunctions, function) != std::end(kFunctions);
}

std::string CDialect::type_name(Type type) const {
  if (is_pointer(type)) return fmt::format("{}uchar*", address_space(type));
  switch (type) {
    case Type::Bool: return "bool";
    case Type::I8: return "uchar";
    case Type::I16:
    case Type::F16: return "ushort";
    case Type::I32: return "uint";
    case Type::I64: return "ulong";
    case Type::F32: return "float";
    default: return "double";
  }
}

// A plain char has no sign on some hosts.
std::string CDialect::signed_type_name(Type integer) const {
  return integer == Type::I8 ? "signed char" : type_name(integer).substr(1);
}

std::string CDialect::cast(std::string_view type, std::string_view operand) const {
  return fmt::format("({}){}", type, operand);
}

std::string CDialect::bitcast(Type from, Type to, std::string_view operand) const {
  if (bit_width(to) == 16) return std::string(operand);
  if (is_pointer(from) || is_pointer(to)) return cast(type_name(to), operand);
  return fmt::format("as_{}({})", type_name(to), operand);
}

std::string CDialect::null_pointer(Type pointer) const { return cast(type_name(pointer), "0"); }

std::string CDialect::variable_address(std::uint32_t index) const {
  return fmt::format("variable{}", index);
}

std::string CDialect::constant_address(std::uint32_t index) const {
  return cast(type_name(Type::ConstantPointer), fmt::format("table{}", index));
}

std::string CDialect::offset(const Operand& pointer, const Operand& bytes) const {
  return fmt::format("{} + (long){}", pointer.text, bytes.text);
}

std::string CDialect::unroll_hint(std::uint32_t copies) const {
  return copies == kUnrollFully ? "#pragma unroll" : fmt::format("#pragma unroll {}", copies);
}

std::string CDialect::load(const Access& access) const {
  const std::string type = memory_type(access.type, access.count);
  return "*" + pointer_to(access.is_volatile ? "volatile " + type : type, access.pointer);
}

std::string CDialect::store(const Access& access, Operands values) const {
  return load(access) + " = " + (values.size() == 1 ? values.front().text : make_vector(values));
}

std::string CDialect::pointer_to(std::string_view type, const Operand& pointer) const {
  return cast(fmt::format("{}{}*", address_space(pointer.type), type), pointer.text);
}

std::string CDialect::define_constants(std::string_view qualifiers) const {
  std::string lines;
  for (std::size_t i = 0; const Constant& constant : kernel_.module.constants) {
    const std::string array =
        byte_array(fmt::format("table{}", i++), constant.bytes.size(), constant.alignment);
    const std::string bytes = fmt::format("{}", fmt::join(constant.bytes, ","));
    lines += fmt::format("{} {} = {{{}}};\n", qualifiers, array, bytes.empty() ? "0" : bytes);
  }
  return lines;
}

std::string CDialect::define_variables(std::string_view local_qualifier) const {
  const std::vector<Variable>& variables = kernel_.function().variables;
  std::string lines;
  for (std::uint32_t i = 0; i < variables.size(); ++i) {
    if (i == kernel_.dynamic_block) continue;
    const Variable& variable = variables[i];
    const bool is_local = variable.pointer_type == Type::LocalPointer;
    // A driver merges neighbouring accesses only as far as it knows them to be aligned.
    const bool can_widen = is_local && variable.size % kLocalAlignment == 0;
    const std::uint32_t alignment = std::max(variable.alignment, can_widen ? kLocalAlignment : 1);
    lines += fmt::format("  {}{}{};\n", is_local ? local_qualifier : "", is_local ? " " : "",
                         byte_array(variable_address(i), variable.size, alignment));
  }
  return lines;
}

}  // namespace gantry::ir
