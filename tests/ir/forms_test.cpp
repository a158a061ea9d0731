// The verifier, the text form, the bytes, and the meaning of arithmetic.
#include <bit>
#include <cmath>

#include "fixtures.hpp"
#include "gantry/ir/evaluate.hpp"
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/serialize.hpp"

namespace gantry::ir::testing {
namespace {

using ::testing::HasSubstr;

constexpr std::string_view kEverything = R"(relaxed_math
file "a \22b\22.cl"
constant "table" align 4 bytes 1 0 255 7
function "twice" @0:1:1 (%0:f32) {
  %1:f32 = fmul %0, f32 2.5 @0:2:3
  %2:f32, %3:i32 = builtin "frexp.f32" %1 @0:2:9
  yield %2
}
kernel "k" local_size 8 1 1 @0:4:1 {
  parameter global "out" type "global float*" dtype float32 size 4 align 4
  parameter value "v" dtype int32 width 2 size 8 align 8 field 0 2 int32
  parameter value "bytes" size 8 hidden buffer_size 0
  variable local "tile" size 64 align 16 @0:5:3
  %0:global = argument 0 @0:6:1
  %1:i32 = argument 1 at 4 @0:6:2
  %2:local = variable_address 0 @0:6:3
  %3:f32, %4:f32 = load volatile %0 align 8 @0:7:1
  %5:f32 = call 0 %3 @0:8:1
  %6:i32 = loop i32 -1 @0:9:1 (%7:i32) {
    %8:bool = slt %1, %7 @0:9:2
    break_if %8, %7 @0:9:3
    switch %7 @0:10:1 case 1 4294967295 {
      barrier all @0:11:1
    } else {
      %9:i32 = atomic compare_exchange %2, i32 0, %7 @0:12:1
    }
    %10:i32 = add nsw %7, i32 1 @0:9:4
    yield %10
  }
  if true @0:13:1 {
    store %0, %5, f32 0x7fc00000 align 4 @0:14:1
  }
}
)";

TEST(Text, PrintsWhatItParsed) {
  EXPECT_EQ(to_text(parse_verified(kEverything), Locations::Show), kEverything);
}

TEST(Text, NamesTheLineOfASyntaxError) {
  const auto error = [](std::string_view body) {
    return error_of([&] { parse_text(kernel(body)); });
  };
  EXPECT_EQ(error("\n\n frobnicate"), "IR text, line 3: expected an operation, found 'frobnicate'");
  EXPECT_THAT(error("%a:i32 = add %b, %b"), HasSubstr("a value that has been defined, found '%b'"));
  EXPECT_THAT(error("%a:i33 = add"), HasSubstr("expected a type"));
  EXPECT_THAT(error("variable local \"open"), HasSubstr("expected a string"));
  EXPECT_THAT(error(repeated("if true {", 100'000)), HasSubstr("nest less deeply"));
}

TEST(Verifier, NamesTheFaultAndItsPlace) {
  EXPECT_EQ(error_of([] {
              parse_verified("file \"a.cl\"\n" + kernel("%x:i32 = add i32 1, i64 1 @0:7:3"));
            }),
            "a.cl:7:3: invalid IR in 'k': add: the operands differ in type");
}

TEST(Verifier, RejectsBrokenRules) {
  const std::pair<const char*, const char*> cases[] = {
      {"%x:f32 = add f32 1, f32 1", "does not apply"},
      {"%x:i32 = eq i32 1, i32 1", "wrong result type"},
      {"%x:i32 = add i32 1", "number of operands"},
      {"%x:i64 = trunc i32 1", "cannot convert"},
      {"%x:f64 = bitcast global 0", "cannot convert"},
      {"%x:i32 = xor nsw i32 1, i32 1", "cannot be marked"},
      {"%x:i32 = select i8 1, i32 1, i32 1", "not a bool"},
      {"%x:i32 = add %x, %x", "before its definition"},
      {"if true { %x:i64 = local_id 0 }\n %y:i64 = add %x, %x", "outside its block"},
      {"%x:i64 = global_id 3", "no such axis"},
      {"%x:i32 = argument 0", "no such parameter"},
      {"parameter value \"n\" size 4\n %x:i32 = argument 0 at 1", "past the end"},
      {"parameter value \"n\" size 4 field 2 1 int32", "outside the parameter"},
      {"parameter value \"n\" size 8 hidden buffer_size 0", "comes before it"},
      {"%x:private = variable_address 0", "no such variable"},
      {"%x:constant = constant_address 0", "no such constant"},
      {"variable global \"v\" size 4", "private or local"},
      {"store global 8, i32 1", "do not fit"},
      {"store global 0, true", "never in memory"},
      {"store global 0, i32 1, f32 1", "of one type"},
      {"store global 0, i32 1 align 3", "power of two"},
      {"store constant 0, i32 1", "writes constant memory"},
      {"%x:i32 = atomic add private 0, i32 1", "global or local"},
      {"%x:i32 = builtin \"f\" global 0", "is a pointer"},
      {"call 1", "no such function"},
      {"call 0", "kernel cannot be called"},
      {"%x:i32 = if true { yield i32 1 }", "do not match the results"},
      {"switch i32 1 case 1 {} case 2 1 {}", "repeated"},
      {"loop { if true { break_if true } }", "directly in a loop"},
      {"%x:i32 = loop { break_if true }", "the loop's results"},
      {"loop i32 0 (%i:i32) { break_if true }", "yields do not match"},
      {"yield i32 1", "yields nothing"},
      {"barrier local @5:1:1", "no such file"},
  };
  for (const auto& [body, fault] : cases) {
    EXPECT_THAT(error_of([text = kernel(body)] { parse_verified(text); }), HasSubstr(fault))
        << body;
  }
}

TEST(Verifier, ChecksCalls) {
  EXPECT_THAT(error_of([] { parse_verified(helper("%x:i32", "") + kernel("call 0 i64 1")); }),
              HasSubstr("callee's parameters"));
  EXPECT_THAT(error_of([] {
                parse_verified(helper("%x:i32", "call 1 %x") + helper("%x:i32", "call 0 %x"));
              }),
              HasSubstr("recursive"));
}

TEST(Verifier, LimitsNesting) {
  Module module =
      parse_verified(kernel(repeated("loop {", kMaxNesting) + repeated("}", kMaxNesting)));
  EXPECT_EQ(error_of([&] { deserialize(serialize(module)); }), "no error");
  Block& body = module.functions[0].body;
  Instruction outer{.op = Op::Loop, .blocks = {body}};
  body.instructions = {outer};
  EXPECT_THAT(error_of([&] { verify(module); }), HasSubstr("nest too deeply"));
  EXPECT_THAT(error_of([&] { deserialize(serialize(module)); }), HasSubstr("damaged IR"));
}

TEST(Bytes, HoldEveryField) {
  const Module module = parse_verified(kEverything);
  EXPECT_TRUE(deserialize(serialize(module)) == module);
}

TEST(Bytes, OfAnotherKindOrVersionAreRefused) {
  std::string bytes = serialize({});
  EXPECT_THAT(error_of([&] { deserialize(bytes + '\0'); }), HasSubstr("follow the end"));
  bytes[8] = 99;
  EXPECT_THAT(error_of([&] { deserialize(bytes); }), HasSubstr("version 99"));
  EXPECT_THAT(error_of([&] { deserialize("kernel void k() {}"); }), HasSubstr("not Gantry IR"));
}

TEST(Bytes, WhenDamagedGiveAnErrorOrASoundModule) {
  const std::string bytes = serialize(parse_verified(kEverything));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    EXPECT_THROW(deserialize(bytes.substr(0, i)), Error);
    for (const int flipped : {0x01, 0x02, 0x08, 0x40, 0x80, 0xff}) {
      std::string damaged = bytes;
      damaged[i] = static_cast<char>(damaged[i] ^ flipped);
      Module module;
      if (error_of([&] { module = deserialize(damaged); }) != "no error") continue;
      EXPECT_NO_THROW(to_text(module)) << i;
      EXPECT_NO_THROW(Manifest{module}) << i;
    }
  }
}

std::uint64_t convert(Op op, Type from, Type to, std::uint64_t bits) {
  return evaluate(op, from, to, std::array{bits});
}

std::uint64_t from_double(Op op, Type to, double value) {
  return convert(op, Type::F64, to, std::bit_cast<std::uint64_t>(value));
}

TEST(Evaluate, WorksAtTheWidthOfTheType) {
  const auto on_bytes = [](Op op, std::uint64_t a, std::uint64_t b) {
    return evaluate(op, Type::I8, is_comparison(op) ? Type::Bool : Type::I8, std::array{a, b});
  };
  EXPECT_EQ(on_bytes(Op::Add, 200, 100), 44);
  EXPECT_EQ(on_bytes(Op::SignedDiv, 0xf9, 2), 0xfd);
  EXPECT_EQ(on_bytes(Op::SignedRem, 0xf9, 2), 0xff);
  EXPECT_EQ(on_bytes(Op::UnsignedDiv, 0xf9, 2), 0x7c);
  EXPECT_EQ(on_bytes(Op::SignedShiftRight, 0x80, 3), 0xf0);
  EXPECT_EQ(on_bytes(Op::SignedMin, 0x80, 3), 0x80);
  EXPECT_EQ(on_bytes(Op::SignedLess, 0x80, 3), 1);
  EXPECT_EQ(on_bytes(Op::UnsignedLess, 0x80, 3), 0);
  EXPECT_EQ(convert(Op::SignExtend, Type::Bool, Type::I16, 1), 0xffff);
}

TEST(Evaluate, SaturatesFloatsToIntegers) {
  EXPECT_EQ(from_double(Op::FloatToSigned, Type::I8, -2.9), 0xfe);
  EXPECT_EQ(from_double(Op::FloatToSigned, Type::I8, -1e9), 0x80);
  EXPECT_EQ(from_double(Op::FloatToSigned, Type::I64, 0x1p63), 0x7fffffffffffffff);
  EXPECT_EQ(from_double(Op::FloatToSigned, Type::I32, NAN), 0);
  EXPECT_EQ(from_double(Op::FloatToUnsigned, Type::I16, 1e9), 0xffff);
  EXPECT_EQ(from_double(Op::FloatToUnsigned, Type::I16, -3), 0);
}

TEST(Evaluate, RoundsOnceAndToEven) {
  // Through a double, this would first lose its lowest bit and then round down.
  EXPECT_EQ(convert(Op::UnsignedToFloat, Type::I64, Type::F32, 0x8000008000000001), 0x5f000001);
  const std::pair<double, std::uint64_t> halves[] = {
      {1, 0x3c00},       {-0.0, 0x8000},   {1 + 0x1p-11, 0x3c00}, {1 + 0x3p-11, 0x3c02},
      {65519, 0x7bff},   {65520, 0x7c00},  {-1e300, 0xfc00},      {0x1p-24, 0x0001},
      {0x1p-25, 0x0000}, {0x3p-25, 0x0002}};
  for (const auto& [value, bits] : halves) {
    EXPECT_EQ(from_double(Op::FloatConvert, Type::F16, value), bits) << value;
  }
  for (std::uint64_t half = 0; half <= 0x7c00; ++half) {
    const std::uint64_t single = convert(Op::FloatConvert, Type::F16, Type::F32, half);
    ASSERT_EQ(convert(Op::FloatConvert, Type::F32, Type::F16, single), half);
  }
}

}  // namespace
}  // namespace gantry::ir::testing
