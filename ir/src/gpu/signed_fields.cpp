// NVIDIA's compiler turns sums of narrow products into dot-product instructions. Where the factors
// are signed fields of one word, it passes the word itself, even if the fields are narrower than
// the instruction's. For a char4, `3 * v.x + 5 * v.z` then takes two shorts.
#include <array>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "gantry/ir/walk.hpp"
#include "gpu/passes.hpp"

namespace gantry::ir {
namespace {

constexpr unsigned kBytesInWord = 4;

struct Byte : ByteOfWord {
  bool is_signed;
};

// `rest` plus the products of two words' bytes. This the compiler gets right, if it sees no more.
struct DotProduct {
  std::array<Byte, 2> factors;
  std::optional<Value> rest;
};

class FieldFinder {
 public:
  explicit FieldFinder(const Function& kernel) : kernel_(kernel), definitions_(kernel) {}

  // Whether the result of a pure instruction may be fewer than 16 bits with their sign extended.
  bool is_narrow_and_signed(Value value) const {
    const Instruction& step = *definitions_[value];
    switch (step.op) {
      case Op::SignExtend: return kernel_.type_of(step.operands[0]) == Type::I8;
      case Op::SignedShiftRight: return leaves_few_bits(step);
      case Op::Add: {  // (field ^ top) - top
        const Instruction* flip = defined_by(Op::Xor, step.operands[0]);
        const auto top = flip ? definitions_.constant(flip->operands[1]) : std::nullopt;
        return top && definitions_.constant(step.operands[1]) ==
                          as_unsigned(kernel_.type_of(value), -*top);
      }
      default: return false;
    }
  }

  std::optional<DotProduct> as_dot_product(Value sum) const {
    std::optional<DotProduct> dot;
    std::set<std::uint64_t> places;
    std::optional<Value> rest = sum;
    while (places.size() < kBytesInWord) {
      const auto factors = rest ? take_product(rest) : std::nullopt;
      if (!factors || !places.insert(factors->front().place).second) return std::nullopt;
      if (!dot) dot = {*factors};
      const auto key = [](const Byte& byte) { return std::pair(byte.word, byte.is_signed); };
      if (!std::ranges::is_permutation(*factors, dot->factors, {}, key, key)) return std::nullopt;
    }
    dot->rest = rest;
    return dot;
  }

 private:
  const Instruction* defined_by(Op op, Value value) const {
    const Instruction* definition = definitions_[value];
    return definition != nullptr && definition->op == op ? definition : nullptr;
  }

  // A halving stays in sight, since the trip counts of loops follow from such.
  bool leaves_few_bits(const Instruction& shift) const {
    const Value number = shift.operands[0];
    if (definitions_.constant(number)) return false;
    const auto count = definitions_.constant(shift.operands[1]);
    return !count || bit_width(kernel_.type_of(number)) - *count < 16 ||
           defined_by(Op::SignExtend, number) || defined_by(Op::SignedShiftRight, number);
  }

  std::optional<Byte> as_byte(Value value) const {
    const Instruction* signed_form = defined_by(Op::SignExtend, value);
    const Instruction* extension = signed_form ? signed_form : defined_by(Op::ZeroExtend, value);
    if (extension == nullptr) return std::nullopt;
    const auto byte = as_byte_of_word(kernel_, definitions_, extension->operands[0]);
    if (!byte) return std::nullopt;
    return Byte{*byte, signed_form != nullptr};
  }

  std::optional<std::array<Byte, 2>> as_product(Value value) const {
    const Instruction* product = defined_by(Op::Mul, value);
    if (product == nullptr || kernel_.type_of(value) != Type::I32) return std::nullopt;
    const auto left = as_byte(product->operands[0]), right = as_byte(product->operands[1]);
    if (!left || !right || left->place != right->place) return std::nullopt;
    return std::array{*left, *right};
  }

  // Takes the last term off a sum, if that is a product of bytes.
  std::optional<std::array<Byte, 2>> take_product(std::optional<Value>& sum) const {
    const Value whole = *std::exchange(sum, std::nullopt);
    const Instruction* addition = defined_by(Op::Add, whole);
    if (addition == nullptr) return as_product(whole);
    const bool is_right = as_product(addition->operands[1]).has_value();
    sum = addition->operands[is_right ? 0 : 1];
    return as_product(addition->operands[is_right ? 1 : 0]);
  }

  const Function& kernel_;
  Definitions definitions_;
};

Value opaque(Builder& builder, Value number) {
  const Type type = builder.type_of(number);
  const Type wide = std::max(type, Type::I32);
  Instruction call{.op = Op::Builtin,
                   .operands = {builder.resize(number, wide, true)},
                   .name = wide == Type::I64 ? "opaque64" : "opaque32"};
  return builder.resize(builder.append(std::move(call), wide), type, true);
}

Value isolated_sum(Builder& builder, const DotProduct& dot) {
  Value sum = builder.constant(Type::I32, 0);
  for (std::uint64_t place = 0; place < kBytesInWord; ++place) {
    const auto factor = [&](const Byte& byte) {
      const Value count = builder.constant(Type::I32, 8 * place);
      const Value shifted = builder.binary(Op::UnsignedShiftRight, byte.word, count);
      return builder.resize(builder.resize(shifted, Type::I8, false), Type::I32, byte.is_signed);
    };
    const Value left = factor(dot.factors[0]);
    sum = builder.binary(Op::Add, sum, builder.binary(Op::Mul, left, factor(dot.factors[1])));
  }
  sum = opaque(builder, sum);
  return dot.rest ? builder.binary(Op::Add, *dot.rest, sum) : sum;
}

}  // namespace

void hide_signed_fields(Function& kernel) {
  const Function source = kernel;
  const FieldFinder finder(source);
  std::unordered_map<Value, Value> replaced;
  const auto update = [&](Value& value) {
    if (replaced.contains(value)) value = replaced[value];
  };
  expand_instructions(kernel, [&](Builder& builder, const Instruction& step) -> Expansion {
    if (!is_pure(step.op)) return std::nullopt;
    const Value result = step.result();
    if (auto dot = finder.as_dot_product(result)) {
      for (Byte& factor : dot->factors) update(factor.word);
      if (dot->rest) update(*dot->rest);
      return std::vector{replaced[result] = isolated_sum(builder, *dot)};
    }
    if (!finder.is_narrow_and_signed(result)) return std::nullopt;
    builder.insert(step);
    return std::vector{replaced[result] = opaque(builder, result)};
  });
}

}  // namespace gantry::ir
