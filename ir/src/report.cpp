#include "gantry/ir/report.hpp"

namespace gantry::ir {
namespace {

constexpr std::uint64_t kWordBytes = sizeof(std::uint64_t);
constexpr std::uint64_t kHeaderWords = 2;

}  // namespace

Parameter report_parameter() {
  return {.kind = GANTRY_PARAMETER_GLOBAL, .name = "report", .hidden = GANTRY_HIDDEN_REPORT};
}

Value write_record(Builder& builder, Value buffer, Value site, std::span<const Value> words) {
  const auto number = [&](std::uint64_t bits) { return builder.constant(Type::I32, bits); };
  const auto after = [&](Value pointer, std::uint64_t bytes) {
    return builder.offset(pointer, builder.constant(Type::I64, bytes));
  };
  const auto header = [&](std::uint64_t offset) {
    return builder.append(
        {.op = Op::Load, .operands = {after(buffer, offset)}, .immediate = 4, .is_volatile = true},
        Type::I32);
  };
  const Value room = builder.binary(Op::Sub, header(kWordBytes), number(kHeaderWords));
  const Value length = number(1 + words.size());
  const Builder::Body reserve = [&] {
    const auto add = static_cast<std::uint32_t>(AtomicOp::Add);
    return std::vector{
        builder.append({.op = Op::Atomic, .operands = {buffer, length}, .index = add}, Type::I32)};
  };
  const Value has_room = builder.binary(Op::UnsignedLessEqual, header(0), room);
  const Value start = builder.if_else(has_room, reserve, [&] { return std::vector{room}; }).front();

  const Value start_bytes = builder.binary(Op::Mul, builder.resize(start, Type::I64, false),
                                           builder.constant(Type::I64, kWordBytes));
  const Value record = builder.offset(after(buffer, kHeaderWords * kWordBytes), start_bytes);
  builder.if_then(builder.binary(Op::UnsignedLess, start, room), [&] {
    builder.append(
        {.op = Op::Store, .operands = {record, site, header(4)}, .immediate = kWordBytes});
  });
  const Value fits =
      builder.binary(Op::UnsignedLessEqual, builder.binary(Op::Add, start, length), room);
  builder.if_then(fits, [&] {
    for (std::size_t i = 0; i < words.size(); ++i)
      builder.store(after(record, (1 + i) * kWordBytes), words[i]);
  });
  return fits;
}

}  // namespace gantry::ir
