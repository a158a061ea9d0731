// GPUs have no integer division: `i / width` takes some 25 instructions. But most divisors are the
// same for a whole launch, so the host computes the reciprocal, and the kernel multiplies.
#include <algorithm>
#include <map>

#include "gantry/ir/evaluate.hpp"
#include "gantry/ir/walk.hpp"
#include "gpu/passes.hpp"

namespace gantry::ir {
namespace {

// These bound the work of each launch, and the growth of its argument block.
constexpr std::size_t kMaxFormulaSize = 128;
constexpr std::size_t kMaxDivisors = 6;

bool is_signed_division(Op op) { return op == Op::SignedDiv || op == Op::SignedRem; }

class DivisorFinder {
 public:
  explicit DivisorFinder(GpuKernel& kernel)
      : function_(kernel.function()),
        interface_(kernel.interface),
        definitions_(function_),
        sizes_(function_.types.size()) {}

  // For the result of each division that can use one, the slot of the reciprocal's low half.
  std::map<Value, Slot> find() && {
    for_each_instruction(function_.body, [&](const Instruction& instruction) {
      if (is_division(instruction.op)) visit_division(instruction);
      if (can_be_term(instruction)) measure(instruction);
    });
    return std::move(reciprocals_);
  }

 private:
  // Floats are left out: the launching thread may round in its own way.
  bool can_be_term(const Instruction& instruction) const {
    if (instruction.results.size() != 1) return false;
    const Type type = function_.type_of(instruction.result());
    if (!is_integer(type) && type != Type::Bool) return false;
    if (instruction.op != Op::Argument) {
      return instruction.op == Op::Constant || can_evaluate(instruction.op);
    }
    const Slot::Source source = interface_.slots[instruction.index].source;
    return source != Slot::Source::LocalOffset && source != Slot::Source::FirstGroup;
  }

  void measure(const Instruction& instruction) {
    std::size_t size = 1;
    for (const Value operand : instruction.operands) {
      if (sizes_[index_of(operand)] == 0) return;
      size += sizes_[index_of(operand)];
    }
    if (size <= kMaxFormulaSize) sizes_[index_of(instruction.result())] = size;
  }

  void visit_division(const Instruction& division) {
    const Value divisor = division.operands[1];
    if (sizes_[index_of(divisor)] == 0 || definitions_.constant(divisor) ||
        bit_width(function_.type_of(divisor)) < 32) {
      return;
    }
    const std::size_t old_size = interface_.terms.size();
    const Slot slot{.source = is_signed_division(division.op) ? Slot::Source::SignedReciprocal
                                                              : Slot::Source::Reciprocal,
                    .index = add_term(divisor)};
    if (std::ranges::count(distinct_, slot) == 0) {
      if (distinct_.size() == kMaxDivisors) return interface_.terms.resize(old_size);
      distinct_.push_back(slot);
    }
    reciprocals_[division.result()] = slot;
  }

  std::uint32_t add_term(Value value) {
    const Instruction& instruction = *definitions_[value];
    Term term{.op = instruction.op, .type = function_.type_of(value)};
    if (term.op == Op::Constant) term.bits = instruction.immediate;
    if (term.op == Op::Argument) term.input = interface_.slots[instruction.index];
    for (const Value operand : instruction.operands) {
      term.operands[term.operand_count++] = add_term(operand);
    }
    std::vector<Term>& terms = interface_.terms;
    const auto index = static_cast<std::uint32_t>(std::ranges::find(terms, term) - terms.begin());
    if (index == terms.size()) terms.push_back(term);
    return index;
  }

  const Function& function_;
  KernelInterface& interface_;
  Definitions definitions_;
  std::vector<std::size_t> sizes_;  // Of each value's formula, or 0 if the host cannot compute it.
  std::vector<Slot> distinct_;
  std::map<Value, Slot> reciprocals_;
};

class DivisionWriter {
 public:
  DivisionWriter(Builder& builder, KernelInterface& interface, const Slot& reciprocal)
      : builder_(builder), interface_(interface), reciprocal_(reciprocal) {}

  Value write(Op op, Value dividend, Value divisor) {
    const bool is_signed = is_signed_division(op);
    const Value quotient = builder_.type_of(dividend) == Type::I64
                               ? long_quotient(is_signed, dividend, divisor)
                           : is_signed ? signed_quotient(dividend, divisor)
                                       : unsigned_quotient(dividend);
    if (op == Op::SignedDiv || op == Op::UnsignedDiv) return quotient;
    return builder_.binary(Op::Sub, dividend, builder_.binary(Op::Mul, quotient, divisor));
  }

 private:
  // With r = (2^64 - 1) / d, n / d is (n + 1) * r / 2^64 for all 32-bit n and d. No sum overflows.
  Value unsigned_quotient(Value dividend) {
    const auto times_half = [&](std::uint32_t within) {
      reciprocal_.within = within;
      const Value half = widen(read_slot(builder_, interface_, reciprocal_));
      return builder_.binary(Op::Add, builder_.binary(Op::Mul, widen(dividend), half), half);
    };
    const Value carry = high_half(times_half(0));
    return narrow(high_half(builder_.binary(Op::Add, times_half(4), carry)));
  }

  Value signed_quotient(Value dividend, Value divisor) {
    const Value zero = builder_.constant(Type::I32, 0);
    const auto negated = [&](Value value) { return builder_.binary(Op::Sub, zero, value); };
    const Value magnitude =
        unsigned_quotient(builder_.binary(Op::SignedMax, dividend, negated(dividend)));
    const Value signs_differ =
        builder_.binary(Op::SignedLess, builder_.binary(Op::Xor, dividend, divisor), zero);
    return builder_.select(signs_differ, negated(magnitude), magnitude);
  }

  // Most 64-bit numbers are ids and sizes, which fit 32 bits.
  Value long_quotient(bool is_signed, Value dividend, Value divisor) {
    const Value high_bits = high_half(builder_.binary(Op::Or, dividend, divisor));
    const Op op = is_signed ? Op::SignedDiv : Op::UnsignedDiv;
    return builder_
        .if_else(
            builder_.binary(Op::Equal, high_bits, builder_.constant(Type::I64, 0)),
            [&] { return std::vector{widen(unsigned_quotient(narrow(dividend)))}; },
            [&] { return std::vector{builder_.binary(op, dividend, divisor)}; })
        .front();
  }

  Value widen(Value value) { return builder_.resize(value, Type::I64, false); }
  Value narrow(Value value) { return builder_.resize(value, Type::I32, false); }
  Value high_half(Value value) {
    return builder_.binary(Op::UnsignedShiftRight, value, builder_.constant(Type::I64, 32));
  }

  Builder& builder_;
  KernelInterface& interface_;
  Slot reciprocal_;
};

}  // namespace

void divide_by_reciprocals(GpuKernel& kernel) {
  const std::map<Value, Slot> reciprocals = DivisorFinder(kernel).find();
  const auto expand = [&](Builder& builder, const Instruction& division) -> Expansion {
    if (!is_division(division.op)) return std::nullopt;
    const auto found = reciprocals.find(division.result());
    if (found == reciprocals.end()) return std::nullopt;
    return std::vector{DivisionWriter(builder, kernel.interface, found->second)
                           .write(division.op, division.operands[0], division.operands[1])};
  };
  expand_instructions(kernel.module.functions.front(), expand);
}

}  // namespace gantry::ir
