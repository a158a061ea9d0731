// The types of IR values. All are scalars: the front end splits vectors into their components and
// keeps structs in memory. Integers have no sign; operations do.
#pragma once

#include <cstdint>

namespace gantry::ir {

enum class Type : std::uint8_t {
  Bool,  // Never in memory.
  I8,
  I16,
  I32,
  I64,
  F16,
  F32,
  F64,
  PrivatePointer,
  LocalPointer,
  GlobalPointer,
  ConstantPointer,
};

constexpr bool is_integer(Type type) { return type >= Type::I8 && type <= Type::I64; }
constexpr bool is_float(Type type) { return type >= Type::F16 && type <= Type::F64; }
constexpr bool is_pointer(Type type) { return type >= Type::PrivatePointer; }

constexpr unsigned bit_width(Type type) {
  switch (type) {
    case Type::Bool: return 1;
    case Type::I8: return 8;
    case Type::I16:
    case Type::F16: return 16;
    case Type::I32:
    case Type::F32: return 32;
    default: return 64;
  }
}

constexpr unsigned byte_size(Type type) { return (bit_width(type) + 7) / 8; }

// The integer type of 8, 16, 32 or 64 bits.
constexpr Type integer_type(unsigned bits) {
  return bits == 8 ? Type::I8 : bits == 16 ? Type::I16 : bits == 32 ? Type::I32 : Type::I64;
}

// `bits` cut to the type's width, then read as unsigned or as two's complement.
constexpr std::uint64_t as_unsigned(Type type, std::uint64_t bits) {
  return bits & (~std::uint64_t{0} >> (64 - bit_width(type)));
}
constexpr std::int64_t as_signed(Type type, std::uint64_t bits) {
  const unsigned unused = 64 - bit_width(type);
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

}  // namespace gantry::ir
