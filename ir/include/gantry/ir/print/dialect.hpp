// What differs between the languages that the printer writes. A dialect is made for one kernel. It
// chooses spellings and nothing else: what a language lacks is rewritten before printing.
//
// Each expression that a dialect receives can stand as an operand without parentheses. One that it
// returns can stand on the right of an assignment.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "gantry/ir/module.hpp"

namespace gantry::ir {

struct Operand {
  Value value;
  Type type;
  std::string text;  // A variable or a literal.
};

using Operands = std::span<const Operand>;

// `count` numbers in a row, at an address that is a multiple of their total size.
struct Access {
  Operand pointer;
  Type type;
  unsigned count;  // 1, 2 or 4.
  bool is_volatile;
};

class Dialect {
 public:
  virtual ~Dialect() = default;

  // All that comes before the kernel's first statement: definitions, the signature, the opening
  // brace and the variables. It may use any identifier but `v` or `t` followed by digits.
  virtual std::string heading() const = 0;

  // Integers are unsigned, and are cast for the operations that need a sign.
  virtual std::string type_name(Type type) const = 0;
  virtual std::string signed_type_name(Type integer) const = 0;
  // The type of a load of several numbers, with members x, y, z and w.
  virtual std::string vector_type_name(Type number, unsigned count) const = 0;
  // What stands before the name of a new variable.
  virtual std::string declared_type(Type type) const { return type_name(type); }

  // These three can stand as operands.
  virtual std::string cast(std::string_view type, std::string_view operand) const = 0;
  virtual std::string bitcast(Type from, Type to, std::string_view operand) const = 0;
  virtual std::string null_pointer(Type pointer) const = 0;

  // FloatConvert, FloatToSigned or FloatToUnsigned.
  virtual std::string convert_float(Op op, const Operand& number, Type to) const = 0;
  virtual std::string multiply_add(Operands operands) const = 0;
  // A backend's own rewrite may call one that has no result. That one is a statement.
  virtual std::string builtin(std::string_view name, Operands operands) const = 0;

  // LocalId, LocalSize or GroupId, as an operand of any integer type.
  virtual std::string hardware_id(Op op, unsigned axis) const = 0;
  virtual std::string argument(std::uint32_t slot) const = 0;

  virtual std::string variable_address(std::uint32_t index) const = 0;
  virtual std::string constant_address(std::uint32_t index) const = 0;
  virtual std::string offset(const Operand& pointer, const Operand& bytes) const = 0;
  virtual std::string load(const Access& access) const = 0;
  // `operands` are those of Op::Atomic.
  virtual std::string atomic(AtomicOp op, Operands operands) const = 0;

  // The line before a loop that has this hint; see Op::Loop.
  virtual std::string unroll_hint(std::uint32_t copies) const = 0;

  // These three are statements, without the last semicolon.
  virtual std::string store(const Access& access, Operands values) const = 0;
  virtual std::string fence(std::uint32_t scopes) const = 0;
  virtual std::string barrier(std::uint32_t scopes) const = 0;
};

// "a, b, c".
std::string comma_separated(Operands operands);

// `pattern` with the operands in place of {0}, {1} and so on.
std::string substitute(std::string_view pattern, Operands operands);

}  // namespace gantry::ir
