// The operations of the IR. Every pure one is defined for all inputs it can be given, so it may be
// moved out of a guard or run on an inactive lane.
#pragma once

#include <cstdint>
#include <string_view>

namespace gantry::ir {

enum class Op : std::uint8_t {
  // `immediate` holds the bits, zero-extended. The only constant pointer is null.
  Constant,
  // The scalar at byte `immediate` of kernel parameter `index`, or the pointer that it is.
  Argument,

  // The launch, as I64, on axis `index`. GlobalId includes the offset. WorkDimensions is an I32.
  GlobalId,
  LocalId,
  GroupId,
  GlobalSize,
  LocalSize,
  GroupCount,
  GlobalOffset,
  WorkDimensions,

  // Two integers of one type. Add, Sub and Mul wrap, unless marked `no_signed_wrap`.
  Add,
  Sub,
  Mul,
  // Whoever emits a division first replaces a divisor that would trap; see Builder::divide.
  SignedDiv,
  UnsignedDiv,
  SignedRem,
  UnsignedRem,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax,
  // Whoever emits a shift first masks the count to below the width.
  ShiftLeft,
  SignedShiftRight,
  UnsignedShiftRight,
  // These three also take two Bools. Negation is Xor with all ones.
  And,
  Or,
  Xor,

  // IEEE arithmetic, rounded to nearest. Backends contract nothing: FloatMulAdd, a * b + c, is the
  // only place where they fuse, and they do wherever the hardware can.
  FloatAdd,
  FloatSub,
  FloatMul,
  FloatDiv,
  FloatNegate,
  FloatMulAdd,

  // To Bool. Equal, NotEqual and the unsigned ones also take pointers. With a NaN, FloatNotEqual is
  // true and the other float comparisons are false.
  Equal,
  NotEqual,
  SignedLess,
  SignedLessEqual,
  UnsignedLess,
  UnsignedLessEqual,
  FloatEqual,
  FloatNotEqual,
  FloatLess,
  FloatLessEqual,

  Select,  // (condition, if true, if false)

  Truncate,
  SignExtend,  // The two extensions also take a Bool.
  ZeroExtend,
  FloatConvert,
  SignedToFloat,
  UnsignedToFloat,
  FloatToSigned,  // These two round towards zero and saturate; NaN gives 0.
  FloatToUnsigned,
  Bitcast,  // Between an integer and a float of one width, or between I64 and a pointer.

  // The address of Function::variables[index], or of Module::constants[index].
  VariableAddress,
  ConstantAddress,
  Offset,  // (pointer, I64 bytes)

  // One or more scalars of one type, in a row, at an address that is a multiple of `immediate`.
  Load,   // (pointer)
  Store,  // (pointer, values...)
  // (pointer, value), or (pointer, expected, value) to compare and exchange. `index` is the
  // AtomicOp. Gives the old value. Relaxed, on global or local integers; Add also takes an F32 or
  // an F64.
  Atomic,
  Fence,    // Orders this work-item's accesses to the set of MemoryScope in `index`.
  Barrier,  // A fence at which the whole work-group meets.

  // A call of the module's function `index`.
  Call,
  // A call of the built-in `name`: a pure function of its operands, which are never pointers.
  Builtin,

  // (condition). Runs block 0 or else block 1; the results are what that block yields.
  If,
  // (integer). Runs block i if `cases[i]` holds it, or else the last block. Nothing falls through.
  Switch,
  // (initial values...). Repeats its block, whose parameters take the initial values and then what
  // it yields, until a BreakIf gives the results. `index` is a hint: how many copies of the block
  // to make (1: leave it rolled), kUnrollFully, or 0 for none.
  Loop,
  // (condition, results...). Stands directly in a loop's block, never deeper.
  BreakIf,
};

inline constexpr Op kLastOp = Op::BreakIf;

inline constexpr std::uint32_t kUnrollFully = UINT32_MAX;

enum class AtomicOp : std::uint8_t {
  Add,
  Sub,
  And,
  Or,
  Xor,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax,
  Exchange,
  CompareExchange,
};

enum MemoryScope : std::uint8_t { kLocalMemory = 1, kGlobalMemory = 2 };

// Whether the results depend only on the operands and the work-item, and nothing else happens.
constexpr bool is_pure(Op op) { return op <= Op::Offset || op == Op::Builtin; }

constexpr bool has_axis(Op op) { return op >= Op::GlobalId && op <= Op::GlobalOffset; }
constexpr bool is_integer_arithmetic(Op op) { return op >= Op::Add && op <= Op::Xor; }
constexpr bool is_division(Op op) { return op >= Op::SignedDiv && op <= Op::UnsignedRem; }
constexpr bool is_float_arithmetic(Op op) { return op >= Op::FloatAdd && op <= Op::FloatMulAdd; }
constexpr bool is_memory_access(Op op) { return op >= Op::Load && op <= Op::Atomic; }
constexpr bool is_comparison(Op op) { return op >= Op::Equal && op <= Op::FloatLessEqual; }
constexpr bool is_conversion(Op op) { return op >= Op::Truncate && op <= Op::Bitcast; }

// As the text form spells it.
std::string_view name_of(Op op);

}  // namespace gantry::ir
