// The printer's expressions: how a value is written, and how an instruction computes one.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "gantry/ir/print/dialect.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir {

class Expressions {
 public:
  Expressions(const Function& kernel, const Dialect& dialect)
      : kernel_(kernel), dialect_(dialect), definitions_(kernel) {}

  // A constant is written as a literal, and any other value as its variable.
  Operand operand(Value value) const;
  std::vector<Operand> operands(std::span<const Value> values) const;
  std::string literal(Type type, std::uint64_t bits) const;

  // The result of an atomic or of a pure instruction that is no constant.
  std::string of(const Instruction& instruction) const;

 private:
  std::string infix(const Instruction& instruction, Operands in) const;
  std::string conversion(Op op, const Operand& from, Type to) const;
  // An integer as one of at least 32 bits, with or without a sign.
  std::string promoted(const Operand& operand, bool is_signed) const;

  const Function& kernel_;
  const Dialect& dialect_;
  Definitions definitions_;
};

}  // namespace gantry::ir
