#include "gantry/ir/passes/float_atomics.hpp"

#include "gantry/ir/gpu/rewrite.hpp"

namespace gantry::ir {
namespace {

// Bits are compared, so that a NaN ends the loop too.
Value add_by_exchange(Builder& builder, Value pointer, Value addend) {
  const Type real = builder.type_of(addend);
  const Type word = integer_type(bit_width(real));
  const Value first_guess = builder.append(
      {.op = Op::Load, .operands = {pointer}, .immediate = byte_size(word), .is_volatile = true},
      word);
  const auto attempt = [&](std::span<const Value> guess) {
    const Value old = builder.convert(Op::Bitcast, guess[0], real);
    const Value sum = builder.convert(Op::Bitcast, builder.binary(Op::FloatAdd, old, addend), word);
    const Value found =
        builder.append({.op = Op::Atomic,
                        .operands = {pointer, guess[0], sum},
                        .index = static_cast<std::uint32_t>(AtomicOp::CompareExchange)},
                       word);
    builder.break_if(builder.binary(Op::Equal, found, guess[0]), {&old, 1});
    return std::vector{found};
  };
  return builder.loop({first_guess}, attempt).front();
}

}  // namespace

void expand_float_atomics(Function& function,
                          const std::function<bool(std::string_view)>& is_native) {
  expand_instructions(function, [&](Builder& builder, const Instruction& atomic) -> Expansion {
    if (atomic.op != Op::Atomic) return std::nullopt;
    const Type type = builder.type_of(atomic.result());
    const std::string_view name = type == Type::F32 ? "atomic_add.f32" : "atomic_add.f64";
    if (!is_float(type) || (is_native && is_native(name))) return std::nullopt;
    return std::vector{add_by_exchange(builder, atomic.operands[0], atomic.operands[1])};
  });
}

}  // namespace gantry::ir
