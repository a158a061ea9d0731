#include "polynomial.hpp"

#include <algorithm>

#include "gantry/ir/walk.hpp"
#include "gantry/names.hpp"

namespace gantry::ir {
namespace {

using MaybePolynomial = std::optional<Polynomial>;

constexpr std::int64_t kCoefficientLimit = std::int64_t{1} << 31;
constexpr std::size_t kMaxPolynomialTerms = 8;

// Returns whether the polynomial stays within the limits.
bool add_term(Polynomial& sum, Factors factors, std::int64_t coefficient) {
  if (coefficient <= -kCoefficientLimit || coefficient >= kCoefficientLimit) return false;
  const std::int64_t total = sum.coefficients[factors] += coefficient;
  if (total == 0) sum.coefficients.erase(factors);
  return std::abs(total) < kCoefficientLimit && sum.coefficients.size() <= kMaxPolynomialTerms;
}

MaybePolynomial single_term(Factors factors, std::int64_t coefficient) {
  Polynomial result{.is_exact = true};
  return add_term(result, factors, coefficient) ? MaybePolynomial{result} : std::nullopt;
}

bool never_subtracts(const Polynomial& polynomial) {
  return std::ranges::all_of(polynomial.coefficients, [](auto& term) { return term.second > 0; });
}

bool multiply_into(Polynomial& product, const Polynomial& left, const Polynomial& right) {
  for (const auto& [a, a_coefficient] : left.coefficients) {
    for (const auto& [b, b_coefficient] : right.coefficients) {
      if (std::min(a.axis, b.axis) >= 0 || std::min(a.parameter, b.parameter) >= 0) return false;
      const Factors both{std::max(a.axis, b.axis), std::max(a.parameter, b.parameter)};
      if (!add_term(product, both, a_coefficient * b_coefficient)) return false;
    }
  }
  return true;
}

// `op` is Add, Sub or Mul.
MaybePolynomial combine(Op op, const MaybePolynomial& left, const MaybePolynomial& right,
                        bool no_signed_wrap) {
  if (!left || !right) return std::nullopt;
  Polynomial result{.is_exact = no_signed_wrap && left->is_exact && right->is_exact,
                    .must_fit = left->must_fit || right->must_fit};
  if (result.must_fit && (op == Op::Sub || !never_subtracts(*left) || !never_subtracts(*right))) {
    return std::nullopt;
  }
  if (op == Op::Mul)
    return multiply_into(result, *left, *right) ? MaybePolynomial{result} : std::nullopt;
  result.coefficients = left->coefficients;
  for (const auto& [factors, coefficient] : right->coefficients) {
    if (!add_term(result, factors, op == Op::Sub ? -coefficient : coefficient)) return std::nullopt;
  }
  return result;
}

// Whether this is an id or an argument by itself, and so fits 31 bits.
bool is_atom(const Polynomial& polynomial) {
  const auto factors = polynomial.as_plain_term();
  return factors && std::min(factors->axis, factors->parameter) < 0;
}

MaybePolynomial widen(MaybePolynomial narrow, bool is_signed) {
  if (!narrow || (is_signed && narrow->is_exact)) return narrow;
  if (!never_subtracts(*narrow)) return std::nullopt;
  narrow->must_fit = narrow->must_fit || !is_atom(*narrow);
  narrow->is_exact = true;
  return narrow;
}

bool is_signed_integer(gantry_dtype dtype) {
  return dtype == GANTRY_DTYPE_INT8 || dtype == GANTRY_DTYPE_INT16 || dtype == GANTRY_DTYPE_INT32 ||
         dtype == GANTRY_DTYPE_INT64;
}

class PolynomialFinder {
 public:
  explicit PolynomialFinder(const Function& kernel)
      : kernel_(kernel), definitions_(kernel), found_(kernel.types.size()) {}

  std::vector<MaybePolynomial> find() && {
    for_each_instruction(kernel_.body, [this](const Instruction& instruction) {
      if (!is_pure(instruction.op)) return;
      const Type type = kernel_.type_of(instruction.result());
      if (type == Type::I32 || type == Type::I64 || is_pointer(type)) {
        found_[index_of(instruction.result())] = of_result(instruction, type);
      }
    });
    return std::move(found_);
  }

 private:
  MaybePolynomial of_result(const Instruction& instruction, Type type) const {
    const auto operand = [&](std::size_t i) -> const MaybePolynomial& {
      return found_[index_of(instruction.operands[i])];
    };
    switch (instruction.op) {
      case Op::Constant:
        if (is_pointer(type)) return std::nullopt;
        return single_term({}, as_signed(type, instruction.immediate));
      case Op::GlobalId:
        return single_term({.axis = static_cast<std::int32_t>(instruction.index)}, 1);
      case Op::Argument: return is_pointer(type) ? Polynomial{} : of_argument(instruction);
      case Op::Add:
      case Op::Sub:
      case Op::Mul:
        return combine(instruction.op, operand(0), operand(1), instruction.no_signed_wrap);
      case Op::Offset: return combine(Op::Add, operand(0), operand(1), false);
      case Op::ShiftLeft: {
        const std::uint64_t count = definitions_.constant(instruction.operands[1]).value_or(64);
        if (count >= 31) return std::nullopt;
        return combine(Op::Mul, operand(0), single_term({}, std::int64_t{1} << count), false);
      }
      case Op::Truncate: {
        MaybePolynomial narrowed = operand(0);
        if (narrowed) narrowed->is_exact = is_atom(*narrowed);
        return narrowed;
      }
      case Op::SignExtend:
      case Op::ZeroExtend: return of_extension(instruction);
      default: return std::nullopt;
    }
  }

  MaybePolynomial of_argument(const Instruction& argument) const {
    const Parameter& parameter = kernel_.parameters[argument.index];
    const Type type = kernel_.type_of(argument.result());
    const bool is_whole_integer =
        parameter.dtype >= GANTRY_DTYPE_INT8 && parameter.dtype <= GANTRY_DTYPE_UINT64 &&
        parameter.size == size_of(parameter.dtype) && parameter.size == byte_size(type) &&
        parameter.hidden == GANTRY_HIDDEN_NONE;
    if (!is_whole_integer) return std::nullopt;
    return single_term({.parameter = static_cast<std::int32_t>(argument.index)}, 1);
  }

  MaybePolynomial of_extension(const Instruction& extension) const {
    const Value source = extension.operands[0];
    const bool is_signed = extension.op == Op::SignExtend;
    if (kernel_.type_of(source) == Type::I32) return widen(found_[index_of(source)], is_signed);
    // Of narrower values, only an argument is followed, and only if it keeps its value.
    const Instruction* argument = definitions_[source];
    if (argument == nullptr || argument->op != Op::Argument) return std::nullopt;
    if (is_signed && !is_signed_integer(kernel_.parameters[argument->index].dtype))
      return std::nullopt;
    return of_argument(*argument);
  }

  const Function& kernel_;
  Definitions definitions_;
  std::vector<MaybePolynomial> found_;
};

}  // namespace

std::optional<Factors> Polynomial::as_plain_term() const {
  if (must_fit || coefficients.size() != 1 || coefficients.begin()->second != 1)
    return std::nullopt;
  return coefficients.begin()->first;
}

std::vector<std::optional<Polynomial>> find_polynomials(const Function& kernel) {
  return PolynomialFinder(kernel).find();
}

}  // namespace gantry::ir
