// The values. conditions.cpp has the conditions and the loops.
#include "fusion/indices.hpp"

#include <bit>
#include <cstring>

namespace gantry::fusion {
namespace {

using ir::Op;

// These keep every sum far inside a Wide.
constexpr std::size_t kMostTerms = 12;
constexpr Wide kLargestCoefficient = Wide{1} << 44;
constexpr Wide kLargestConstant = Wide{1} << 65;

bool is_manageable(const Sum& sum) {
  return sum.terms.size() <= kMostTerms && magnitude(sum.constant) <= kLargestConstant &&
         std::ranges::all_of(sum.terms, [](const Term& term) {
           return magnitude(term.coefficient) <= kLargestCoefficient;
         });
}

bool is_small(Interval range) {
  return Interval{-kLargestCoefficient, kLargestCoefficient}.contains(range);
}

// Whether all the bits that `high` may have lie above those of `low`. Neither is negative.
bool lies_above(const Sum& high, const Sum& low) {
  const Wide unit = std::bit_ceil(static_cast<std::uint64_t>(low.range().high) + 1);
  return high.common_factor(unit) == unit && high.constant % unit == 0;
}

Interval unsigned_range(ir::Type type) { return {0, (Wide{1} << ir::bit_width(type)) - 1}; }

}  // namespace

Indices::Indices(const ir::Function& kernel, const gantry_range& range,
                 std::span<const std::string_view> values)
    : kernel_(kernel),
      definitions_(kernel),
      range_(range),
      values_(values),
      known_(kernel.types.size()) {
  visit(kernel.body);
}

void Indices::visit(const ir::Block& block) {
  for (const ir::Instruction& instruction : block.instructions) visit(instruction);
}

void Indices::visit(const ir::Instruction& instruction) {
  if (instruction.op == Op::Loop) {
    visit_loop(instruction);
    return;
  }
  for (const ir::Block& nested : instruction.blocks) visit(nested);
  learn(instruction);
}

Sum Indices::unknown(ir::Value value) const {
  return Sum::of(Symbol::of(value), signed_range(kernel_.type_of(value)));
}

Sum Indices::wrapping(ir::Value value) const {
  const std::optional<Sum>& sum = known(value).sum;
  return sum ? *sum : unknown(value);
}

Sum Indices::as_signed(ir::Value value) const {
  return known(value).is_exact ? wrapping(value) : unknown(value);
}

std::optional<Sum> Indices::as_unsigned(ir::Value value) const {
  const Interval all = unsigned_range(kernel_.type_of(value));
  Sum sum = wrapping(value);
  if (all.contains(sum.range())) return sum;
  if (sum.is_constant()) return Sum::of(sum.constant & all.high, sum.basis);
  return std::nullopt;
}

std::optional<Sum> Indices::read(ir::Value value, bool is_signed) const {
  return is_signed ? as_signed(value) : as_unsigned(value);
}

const Sum* Indices::shortcut_to(ir::Value value) const {
  const auto& [sum, is_exact, has_joined] = known(value);
  return has_joined && sum && ir::is_integer(kernel_.type_of(value)) ? &*sum : nullptr;
}

const Sum* Indices::by_global_ids(ir::Value value) const {
  const std::optional<Sum>& sum = known(value).sum;
  return sum && ir::is_integer(kernel_.type_of(value)) &&
                 std::ranges::all_of(sum->terms, is_global_id)
             ? &*sum
             : nullptr;
}

void Indices::learn(const ir::Instruction& instruction) {
  if (!ir::is_pure(instruction.op) || instruction.results.size() != 1) return;
  const ir::Type type = kernel_.type_of(instruction.result());
  Known& result = known_[ir::index_of(instruction.result())];
  result = {};
  if (ir::is_float(type)) return;
  if (type == ir::Type::Bool) {
    if (const auto verdict = decide(instruction)) {
      result.sum = Sum::of(verdict->holds ? 1 : 0, verdict->basis);
    }
    return;
  }
  const std::optional<Sum> derived = derive(instruction);
  if (!derived || !is_manageable(*derived)) return;
  Sum sum = with_digits_joined(*derived);
  const bool is_exact = instruction.no_signed_wrap || instruction.op == Op::SignExtend ||
                        signed_range(type).contains(sum.range());
  const bool has_joined = std::ranges::any_of(derived->terms, [&](const Term& term) {
    return !term.symbol.is_id() && !sum.find(term.symbol);
  });
  result = {std::move(sum), is_exact, has_joined};
}

std::optional<Sum> Indices::derive(const ir::Instruction& instruction) {
  const Op op = instruction.op;
  const auto& in = instruction.operands;
  const ir::Value result = instruction.result();
  const auto operand = [&](std::size_t i) {
    return instruction.no_signed_wrap ? as_signed(in[i]) : wrapping(in[i]);
  };
  if (ir::has_axis(op)) return derive_query(instruction);
  if (op == Op::Argument) return derive_argument(instruction);
  if (op == Op::Offset) {
    const std::optional<Sum>& base = offset_of(in[0]);
    return base ? std::optional(*base + wrapping(in[1])) : std::nullopt;
  }
  if (ir::is_pointer(kernel_.type_of(result))) return std::nullopt;
  switch (op) {
    case Op::Constant:
      return Sum::of(ir::as_signed(kernel_.type_of(result), instruction.immediate));
    case Op::Add: return operand(0) + operand(1);
    case Op::Sub: return operand(0) - operand(1);
    case Op::Mul: return derive_product(instruction);
    case Op::SignedDiv:
    case Op::SignedRem:
      return derive_digit(result, as_signed(in[0]), as_signed(in[1]), op == Op::SignedDiv);
    case Op::UnsignedDiv:
    case Op::UnsignedRem:
      return derive_digit(result, as_unsigned(in[0]), as_signed(in[1]), op == Op::UnsignedDiv);
    case Op::SignedMin:
    case Op::SignedMax:
    case Op::UnsignedMin:
    case Op::UnsignedMax: return derive_extremum(instruction);
    case Op::Select: return derive_choice(instruction);
    case Op::Truncate: return wrapping(in[0]);
    case Op::SignExtend:
      if (kernel_.type_of(in[0]) == ir::Type::Bool) return Sum::of(Symbol::of(result), {-1, 0});
      return as_signed(in[0]);
    case Op::ZeroExtend:
      if (kernel_.type_of(in[0]) == ir::Type::Bool) return Sum::of(Symbol::of(result), {0, 1});
      return as_unsigned(in[0]).value_or(
          Sum::of(Symbol::of(result), unsigned_range(kernel_.type_of(in[0]))));
    default: return derive_bits(instruction);
  }
}

std::optional<Sum> Indices::derive_query(const ir::Instruction& query) {
  const std::uint32_t axis = query.index;
  const Symbol global{Symbol::Kind::GlobalId, axis};
  Sum id = Sum::of(global, ids_of(global, range_));
  const Wide local = range_.local[axis];
  switch (query.op) {
    case Op::GlobalId: return id;
    case Op::GlobalSize: return Sum::of(range_.global[axis]);
    case Op::GlobalOffset: return Sum::of(range_.offset[axis]);
    case Op::LocalSize: return Sum::of(local);
    case Op::GroupCount: return Sum::of(range_.global[axis] / local);
    default: break;
  }
  const bool is_group = query.op == Op::GroupId;
  const Sum whole = id + -Wide{range_.offset[axis]};
  if (const auto division = divide_by_terms(whole, local)) {
    return is_group ? division->quotient : division->remainder;
  }
  const Symbol symbol{is_group ? Symbol::Kind::GroupId : Symbol::Kind::LocalId, axis};
  digits_[symbol] = {whole, local, is_group};
  return Sum::of(symbol, ids_of(symbol, range_));
}

std::optional<Sum> Indices::derive_argument(const ir::Instruction& argument) const {
  const ir::Type type = kernel_.type_of(argument.result());
  if (ir::is_pointer(type)) return Sum{};
  const std::string_view bytes = values_[argument.index];
  if (bytes.size() < argument.immediate + ir::byte_size(type)) return std::nullopt;
  std::uint64_t bits = 0;
  std::memcpy(&bits, &bytes[argument.immediate], ir::byte_size(type));
  return Sum::of(ir::as_signed(type, bits), Basis{1} << argument.index);
}

std::optional<Sum> Indices::derive_product(const ir::Instruction& product) const {
  const auto& in = product.operands;
  for (const std::size_t side : {1, 0}) {
    const Sum factor = as_signed(in[side]);
    if (!factor.is_constant() || !is_small(factor.range())) continue;
    const Sum other = product.no_signed_wrap ? as_signed(in[1 - side]) : wrapping(in[1 - side]);
    return other * factor.constant + Sum::of(0, factor.basis);
  }
  const Sum left = as_signed(in[0]);
  const Sum right = as_signed(in[1]);
  if (!is_small(left.range()) || !is_small(right.range())) return std::nullopt;
  const Interval range = (left.range() * right.range().low) | (left.range() * right.range().high);
  if (!signed_range(kernel_.type_of(in[0])).contains(range)) return std::nullopt;
  return Sum::of(Symbol::of(product.result()), range, left.basis | right.basis);
}

std::optional<Sum> Indices::derive_extremum(const ir::Instruction& extremum) {
  const bool is_signed = extremum.op == Op::SignedMin || extremum.op == Op::SignedMax;
  const bool is_minimum = extremum.op == Op::SignedMin || extremum.op == Op::UnsignedMin;
  const ir::Type type = kernel_.type_of(extremum.result());
  const Symbol symbol = Symbol::of(extremum.result());
  std::vector<Sum> operands;
  std::vector<Interval> ranges;
  Basis basis = 0;
  for (const ir::Value value : extremum.operands) {
    const std::optional<Sum> sum = read(value, is_signed);
    const Interval all = is_signed ? signed_range(type) : unsigned_range(type);
    ranges.push_back(sum ? sum->range() & all : all);
    if (sum) basis |= operands.emplace_back(*sum).basis;
  }
  const auto pick = [&](Wide a, Wide b) { return is_minimum ? std::min(a, b) : std::max(a, b); };
  const Interval range{pick(ranges[0].low, ranges[1].low), pick(ranges[0].high, ranges[1].high)};
  if (!signed_range(type).contains(range)) return std::nullopt;
  if (is_minimum) ceilings_[symbol] = std::move(operands);
  return Sum::of(symbol, range, basis);
}

std::optional<Sum> Indices::derive_choice(const ir::Instruction& choice) const {
  const auto& in = choice.operands;
  if (const auto verdict = verdict_on(in[0])) {
    return wrapping(in[verdict->holds ? 1 : 2]) + Sum::of(0, verdict->basis);
  }
  const Sum first = as_signed(in[1]);
  const Sum second = as_signed(in[2]);
  const Interval range = (first.range() | second.range()) & signed_range(kernel_.type_of(in[1]));
  return Sum::of(Symbol::of(choice.result()), range, first.basis | second.basis);
}

std::optional<Sum> Indices::derive_bits(const ir::Instruction& instruction) {
  const Op op = instruction.op;
  if (op < Op::ShiftLeft || op > Op::Xor) return std::nullopt;
  const ir::Value result = instruction.result();
  const std::optional<Sum> left = as_unsigned(instruction.operands[0]);
  const Sum right = as_signed(instruction.operands[1]);
  if (op == Op::And && left && right.is_constant() && right.constant < 0) {
    return derive_rounded(result, *left, right);
  }
  if (right.range().low < 0 || !is_small(right.range())) return std::nullopt;
  const auto largest = static_cast<std::uint64_t>(right.range().high);
  if (op == Op::And) {
    const bool is_mask = right.is_constant() && std::has_single_bit(largest + 1);
    if (is_mask && left) return derive_digit(result, left, right + 1, /*is_quotient=*/false);
    return Sum::of(Symbol::of(result), {0, largest}, right.basis);
  }
  if (op == Op::Or || op == Op::Xor) {
    if (!left || !is_small(left->range())) return std::nullopt;
    if (lies_above(*left, right) || lies_above(right, *left)) return *left + right;
    const auto bits = largest | static_cast<std::uint64_t>(left->range().high);
    const Interval range = Interval{0, std::bit_ceil(bits + 1) - 1};
    if (!signed_range(kernel_.type_of(result)).contains(range)) return std::nullopt;
    return Sum::of(Symbol::of(result), range, left->basis | right.basis);
  }
  if (!right.is_constant() || largest > 40) return std::nullopt;
  const Sum power = Sum::of(Wide{1} << largest, right.basis);
  if (op == Op::ShiftLeft) {
    const ir::Value shifted = instruction.operands[0];
    return (instruction.no_signed_wrap ? as_signed(shifted) : wrapping(shifted)) * power.constant +
           Sum::of(0, power.basis);
  }
  return derive_digit(result, read(instruction.operands[0], op == Op::SignedShiftRight), power,
                      /*is_quotient=*/true);
}

// `mask` is negative, so it clears low bits only.
std::optional<Sum> Indices::derive_rounded(ir::Value result, const Sum& whole,
                                           const Sum& mask) const {
  const auto unit = static_cast<std::uint64_t>(-mask.constant);
  if (!std::has_single_bit(unit) ||
      !signed_range(kernel_.type_of(result)).contains(whole.range())) {
    return std::nullopt;
  }
  if (whole.common_factor(unit) == unit && whole.constant % unit == 0)
    return whole + Sum::of(0, mask.basis);
  return Sum::of(Symbol::of(result), {0, whole.range().high}, whole.basis | mask.basis);
}

std::optional<Sum> Indices::derive_digit(ir::Value result, const std::optional<Sum>& whole,
                                         const Sum& radix, bool is_quotient) {
  if (!whole || whole->range().low < 0 || !radix.is_constant() || radix.constant <= 0) {
    return std::nullopt;
  }
  if (const auto division = divide_by_terms(*whole, radix.constant)) {
    return (is_quotient ? division->quotient : division->remainder) + Sum::of(0, radix.basis);
  }
  const auto [low, high] = whole->range();
  const Interval range = is_quotient ? Interval{low / radix.constant, high / radix.constant}
                                     : Interval{0, radix.constant - 1};
  digits_[Symbol::of(result)] = {*whole, radix.constant, is_quotient};
  return Sum::of(Symbol::of(result), range & signed_range(kernel_.type_of(result)),
                 whole->basis | radix.basis);
}

// Turns `i / w * w + i % w` back into i, and a group id and a local id into a global one.
Sum Indices::with_digits_joined(Sum sum) const {
  for (const Term& low : sum.terms) {
    const auto remainder = digits_.find(low.symbol);
    if (remainder == digits_.end() || remainder->second.is_quotient) continue;
    const auto& [whole, radix, unused] = remainder->second;
    for (const Term& high : sum.terms) {
      const auto quotient = digits_.find(high.symbol);
      if (quotient == digits_.end() || !quotient->second.is_quotient ||
          quotient->second.radix != radix || high.coefficient != low.coefficient * radix ||
          quotient->second.whole != whole) {
        continue;
      }
      const Sum both = sum.part([&](const Term& term) { return term == low || term == high; });
      const Sum joined = sum - both + whole * low.coefficient;
      return is_manageable(joined) ? with_digits_joined(joined) : sum;
    }
  }
  return sum;
}

}  // namespace gantry::fusion
