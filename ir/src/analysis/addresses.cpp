#include "gantry/ir/analysis/addresses.hpp"

#include <map>
#include <optional>

#include "gantry/ir/walk.hpp"
#include "gantry/plugin/compiler.h"

namespace gantry::ir {
namespace {

// A power of two, kWidestAccess at most, that each integer and address is a multiple of.
class KnownMultiples {
 public:
  KnownMultiples(const Function& kernel, const Definitions& definitions, bool aligned_buffers)
      : kernel_(kernel),
        definitions_(definitions),
        aligned_buffers_(aligned_buffers),
        multiples_(kernel.types.size(), 1) {
    for_each_instruction(kernel.body, [this](const Instruction& instruction) {
      if (instruction.results.size() != 1) return;
      multiples_[index_of(instruction.result())] = alignment_of(derive(instruction));
    });
  }

  std::uint64_t of(Value value) const { return multiples_[index_of(value)]; }

 private:
  std::uint64_t derive(const Instruction& instruction) const {
    const auto operand = [&](std::size_t i) { return of(instruction.operands[i]); };
    switch (instruction.op) {
      case Op::Constant: return instruction.immediate;
      case Op::Argument: {
        const gantry_parameter_kind kind = kernel_.parameters[instruction.index].kind;
        if (kind == GANTRY_PARAMETER_LOCAL) return kWidestAccess;
        return kind != GANTRY_PARAMETER_VALUE && aligned_buffers_ ? kWidestAccess : 1;
      }
      case Op::VariableAddress: return kernel_.variables[instruction.index].alignment;
      case Op::Offset:
      case Op::Add:
      case Op::Sub:
      case Op::Or: return std::min(operand(0), operand(1));
      case Op::And: return std::max(operand(0), operand(1));
      case Op::Mul: return operand(0) * operand(1);
      case Op::ShiftLeft:
        return operand(0) << (definitions_.constant(instruction.operands[1]).value_or(0) % 64);
      case Op::Select: return std::min(operand(1), operand(2));
      case Op::Truncate:
      case Op::SignExtend:
      case Op::ZeroExtend: return operand(0);
      default: return 1;
    }
  }

  const Function& kernel_;
  const Definitions& definitions_;
  bool aligned_buffers_;
  std::vector<std::uint8_t> multiples_;
};

// Values, each with a coefficient that is not zero.
using Terms = std::map<Value, std::uint64_t>;

struct Sum {
  Terms terms;
  std::uint64_t constant = 0;
};

// Each I32, I64 and pointer as a Sum, modulo 2^32 or 2^64 as `precision` says. An I32 stands for
// its sign extension.
class Sums {
 public:
  Sums(const Function& kernel, const Definitions& definitions, Type precision)
      : kernel_(kernel),
        definitions_(definitions),
        precision_(precision),
        sums_(kernel.types.size()) {
    for_each_instruction(kernel.body, [this](const Instruction& instruction) {
      if (instruction.results.size() != 1 || !is_index(instruction.result())) return;
      std::optional<Sum> sum = derive(instruction);
      if (sum && sum->terms.size() <= kMaxTerms) sums_[index_of(instruction.result())] = sum;
    });
  }

  Sum of(Value value) const {
    const std::optional<Sum>& sum = sums_[index_of(value)];
    return sum ? *sum : Sum{.terms = {{value, 1}}};
  }

 private:
  static constexpr std::size_t kMaxTerms = 8;

  bool is_index(Value value) const {
    const Type type = kernel_.type_of(value);
    return type == Type::I32 || type == Type::I64 || is_pointer(type);
  }

  std::optional<Sum> derive(const Instruction& instruction) const {
    const Type type = kernel_.type_of(instruction.result());
    const std::vector<Value>& in = instruction.operands;
    if (instruction.op == Op::Constant) {
      return Sum{.constant = static_cast<std::uint64_t>(as_signed(type, instruction.immediate))};
    }
    if (bit_width(type) < bit_width(precision_) && !instruction.no_signed_wrap) return {};
    switch (instruction.op) {
      case Op::Offset:
      case Op::Add: return plus(of(in[0]), in[1], 1);
      case Op::Sub: return plus(of(in[0]), in[1], ~std::uint64_t{0});
      case Op::Mul:
        if (!definitions_.constant(in[1])) return {};
        return plus({}, in[0], of(in[1]).constant);
      case Op::ShiftLeft: {
        const auto count = definitions_.constant(in[1]);
        if (!count || *count >= 31) return {};
        return plus({}, in[0], std::uint64_t{1} << *count);
      }
      case Op::Truncate:
      case Op::ZeroExtend:
        if (precision_ == Type::I64) return {};
        [[fallthrough]];
      case Op::SignExtend: return is_index(in[0]) ? std::optional{of(in[0])} : std::nullopt;
      default: return {};
    }
  }

  Sum plus(Sum sum, Value value, std::uint64_t factor) const {
    const Sum addend = of(value);
    sum.constant += addend.constant * factor;
    for (const auto& [term, coefficient] : addend.terms) {
      std::uint64_t& total = sum.terms[term];
      total = as_unsigned(precision_, total + coefficient * factor);
      if (total == 0) sum.terms.erase(term);
    }
    return sum;
  }

  const Function& kernel_;
  const Definitions& definitions_;
  Type precision_;
  std::vector<std::optional<Sum>> sums_;
};

// Offsets are kept this small so that their differences cannot wrap.
constexpr std::int64_t kFarthestOffset = std::int64_t{1} << 29;

bool is_device_memory(Type pointer) {
  return pointer == Type::GlobalPointer || pointer == Type::ConstantPointer;
}

}  // namespace

Addresses::Addresses(const Function& kernel, std::uint32_t facts)
    : kernel_(kernel), facts_(facts), roots_(kernel), addresses_(kernel.types.size()) {
  const Definitions definitions(kernel);
  const KnownMultiples multiples(kernel, definitions, (facts & GANTRY_FACT_ALIGNED_BUFFERS) != 0);
  const Sums low_bits(kernel, definitions, Type::I32);
  const Sums all_bits(kernel, definitions, Type::I64);
  std::map<Terms, std::uint32_t> bases;
  for (std::size_t i = 0; i < addresses_.size(); ++i) {
    if (!is_pointer(kernel.types[i])) continue;
    const auto pointer = static_cast<Value>(i);
    const bool is_small = is_in_small_memory(pointer);
    Sum sum = (is_small ? low_bits : all_bits).of(pointer);
    Address& address = addresses_[i];
    address.offset = as_signed(is_small ? Type::I32 : Type::I64, sum.constant);
    if (address.offset > kFarthestOffset || address.offset < -kFarthestOffset) {
      sum.terms = {{pointer, 1}};
      address.offset = 0;
    }
    std::uint64_t possible_bits = 0;
    for (const auto& [term, factor] : sum.terms) possible_bits |= factor * multiples.of(term);
    address.base_alignment = alignment_of(possible_bits);
    address.base = bases.try_emplace(std::move(sum.terms), bases.size()).first->second;
  }
}

bool Addresses::is_in_small_memory(Value pointer) const {
  const std::optional<Root> root = roots_.of(pointer);
  if (!root) return false;
  const bool is_buffer =
      root->kind == Root::Kind::Parameter && is_device_memory(kernel_.type_of(pointer));
  return !is_buffer || (facts_ & GANTRY_FACT_SMALL_BUFFERS) != 0;
}

bool Addresses::may_overlap(const Instruction& first, const Instruction& second) const {
  const Value a = first.operands.front();
  const Value b = second.operands.front();
  const bool are_in_device_memory =
      is_device_memory(kernel_.type_of(a)) && is_device_memory(kernel_.type_of(b));
  if (!are_in_device_memory && kernel_.type_of(a) != kernel_.type_of(b)) return false;

  if (of(a).base == of(b).base) {
    const auto end_of = [&](const Instruction& access) {
      const std::span<const Value> values = moved_values(access);
      return of(access.operands.front()).offset +
             std::ssize(values) * byte_size(kernel_.type_of(values.front()));
    };
    return of(a).offset < end_of(second) && of(b).offset < end_of(first);
  }
  const std::optional<Root> root_a = roots_.of(a);
  const std::optional<Root> root_b = roots_.of(b);
  if (!root_a || !root_b || root_a == root_b) return true;
  return are_in_device_memory && root_a->kind == Root::Kind::Parameter &&
         root_b->kind == Root::Kind::Parameter && (facts_ & GANTRY_FACT_NO_ALIASING) == 0;
}

}  // namespace gantry::ir
