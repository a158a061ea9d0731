// Every built-in has a body, and those with exact results give them.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <sstream>

#include "gantry/ir/walk.hpp"
#include "translating.hpp"

namespace gantry::frontend::test {
namespace {

// A statement for each name in `names`, made from `pattern`.
std::string for_each_name(const char* names, const char* pattern) {
  std::istringstream words(names);
  std::string statements;
  for (std::string name; words >> name;) statements += fmt::format(fmt::runtime(pattern), name);
  return statements;
}

std::string calls_of_every_real_function() {
  return for_each_name(
             "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi "
             "degrees erf erfc exp exp10 exp2 expm1 fabs floor ilogb isfinite isinf isnan isnormal "
             "length lgamma log log10 log1p log2 logb normalize radians rint round rsqrt sign "
             "signbit sin sinh sinpi sqrt tan tanh tanpi tgamma trunc",
             "*o = {}(*o);\n") +
         for_each_name(
             "atan2 atan2pi copysign distance dot fdim fmax fmin fmod hypot isequal isgreater "
             "isgreaterequal isless islessequal islessgreater isnotequal isordered isunordered max "
             "maxmag min minmag pow powr remainder step",
             "*o = {}(*o, o[1]);\n") +
         for_each_name("bitselect clamp fma mad mix smoothstep", "*o = {}(*o, o[1], o[2]);\n") +
         for_each_name("ldexp pown rootn", "*o = {}(*o, *n);\n") +
         for_each_name("frexp lgamma_r", "*o = {}(*o, n);\n") +
         for_each_name("modf sincos", "*o = {}(*o, o + 1);\n") + "*o = remquo(*o, o[1], n);\n";
}

TEST(Builtins, EveryRealFunctionLinksInEveryType) {
  for (const char* type : {"T=half", "T=float", "T=double"}) {
    EXPECT_NO_THROW(
        prepared("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                 "kernel void k(global T* o, global int* n) {" +
                     calls_of_every_real_function() + "}",
                 {.defines = {type}}))
        << type;
  }
}

TEST(Builtins, FloatFunctionsNeedNoDoubles) {
  const ir::Module module = prepared(
      "kernel void k(global float* o, global int* n, global float2* a, global float3* b, global "
      "float4* c) {" +
          calls_of_every_real_function() +
          for_each_name("cos exp exp10 exp2 log log10 log2 recip rsqrt sin sqrt tan",
                        "*o = native_{0}(half_{0}(*o));\n") +
          for_each_name("divide powr", "*o = native_{0}(half_{0}(*o, o[1]), o[2]);\n") +
          for_each_name("o a b c",
                        "*{0} = fast_normalize(*{0}) * fast_length(*{0}) * fast_distance(*{0}, "
                        "{0}[1]) * distance(*{0}, normalize(*{0}));\n") +
          "*o = nextafter(fract(*o, o + 1), nan((uint)*n)) * 0.1 + HUGE_VAL; }",
      {.features = 0});
  const ir::Function& kernel = module.functions.front();
  ir::for_each_instruction(kernel.body, [&](const ir::Instruction& instruction) {
    for (const ir::Value result : instruction.results)
      ASSERT_NE(kernel.type_of(result), ir::Type::F64);
  });
}

__extension__ using Wide = __int128;

template <typename T>
void check_integer_functions(const char* define) {
  using Limits = std::numeric_limits<T>;
  using Unsigned = std::make_unsigned_t<T>;
  constexpr int kBits = 8 * sizeof(T);
  const ir::Module kernel = prepared(
      "kernel void k(global T* o, T x, T y, T z) {" +
          for_each_name("abs clz popcount", "*o++ = {}(x);") +
          for_each_name("abs_diff add_sat sub_sat hadd rhadd mul_hi rotate", "*o++ = {}(x, y);") +
          for_each_name("mad_hi mad_sat", "*o++ = {}(x, y, z);") + "}",
      {.defines = {define}});
  const auto saturated = [](Wide value) {
    return T(std::clamp<Wide>(value, Limits::min(), Limits::max()));
  };
  const std::vector<T> edges = {0,
                                1,
                                2,
                                T(-1),
                                T(-2),
                                77,
                                Limits::min(),
                                T(Limits::min() + 1),
                                Limits::max(),
                                Limits::max() / 2,
                                Limits::max() / 2 + 1};
  for (const T x : edges) {
    for (const T y : edges) {
      for (const T z : edges) {
        Wide product = 0;
        const bool is_huge = __builtin_mul_overflow(x, y, &product);  // Only for ulong.
        const T high = T(product >> kBits);
        const std::vector<T> expected = {
            T(std::max(Wide{x}, -Wide{x})),
            T(std::countl_zero(Unsigned(x))),
            T(std::popcount(Unsigned(x))),
            T(Wide{std::max(x, y)} - std::min(x, y)),
            saturated(Wide{x} + y),
            saturated(Wide{x} - y),
            T((Wide{x} + y) >> 1),
            T((Wide{x} + y + 1) >> 1),
            high,
            T(std::rotl(Unsigned(x), y & (kBits - 1))),
            T(Wide{high} + z),
            is_huge || product > Wide{1} << 100 ? Limits::max() : saturated(product + z)};
        std::vector<T> actual(expected.size());
        interpret(kernel, std::span(actual), x, y, z);
        ASSERT_EQ(actual, expected) << define << ": " << +x << ", " << +y << ", " << +z;
      }
    }
  }
}

TEST(Builtins, IntegerFunctionsAreExactAtTheEdgesOfEveryType) {
  check_integer_functions<std::int8_t>("T=char");
  check_integer_functions<std::uint8_t>("T=uchar");
  check_integer_functions<std::int16_t>("T=short");
  check_integer_functions<std::uint16_t>("T=ushort");
  check_integer_functions<std::int32_t>("T=int");
  check_integer_functions<std::uint32_t>("T=uint");
  check_integer_functions<std::int64_t>("T=long");
  check_integer_functions<std::uint64_t>("T=ulong");
}

// Each fact is an expression that must be true after `setup`.
void expect_facts(std::string_view setup, std::initializer_list<const char*> facts) {
  std::string source = fmt::format("kernel void k(global int* holds) {{ {}\n", setup);
  for (const char* fact : facts) source += fmt::format("*holds++ = {};\n", fact);
  std::vector<int> holds(facts.size());
  interpret(prepared(source + "}"), std::span(holds));
  for (std::size_t index = 0; index < holds.size(); ++index)
    EXPECT_EQ(holds[index], 1) << facts.begin()[index];
}

TEST(Builtins, ConversionsRoundAndSaturateAsNamed) {
  expect_facts("",
               {
                   "convert_float_rtp(16777217) == 16777218.0f",
                   "convert_float_rtn(-16777217) == -16777218.0f",
                   "convert_float_rtz(16777219) == 16777218.0f",
                   "convert_float_rtz(INT_MAX) == 0x1.fffffep30f",
                   "convert_float_rtp(INT_MIN) == -0x1p31f",
                   "convert_float_rtn(UINT_MAX) == 0x1.fffffep31f",
                   "convert_double_rtz(ULONG_MAX) == 0x1.fffffffffffffp63",
                   "convert_float_rtz(1e300) == FLT_MAX",
                   "convert_float_rtp(-1e300) == -FLT_MAX",
                   "convert_float_rtp(1e-300) == 0x1p-149f",
                   "convert_float_rtn(-1e-300) == -0x1p-149f",
                   "convert_float_rtz((double)INFINITY) == INFINITY",
                   "convert_int_rte(2.5f) == 2 && convert_int_rtp(2.1f) == 3",
                   "convert_int_rtn(-2.1f) == -3",
                   "convert_uchar_sat(-5) == 0 && convert_uchar_sat(300.0f) == 255",
                   "convert_char_sat(200u) == 127 && convert_char_sat(-200L) == -128",
                   "convert_ulong_sat((char)-1) == 0 && convert_long_sat(ULONG_MAX) == LONG_MAX",
                   "convert_int_sat(NAN) == 0",
                   "as_uint((uchar4)(1, 2, 3, 4)) == 0x04030201",
                   "all(as_short4(0x0004000300020001L) == (short4)(1, 2, 3, 4))",
                   "upsample((char)-1, (uchar)2) == -254",
               });
}

TEST(Builtins, HalvesAreStoredWithTheirRoundingAndStride) {
  expect_facts("ushort4 v[2] = {0}; ushort* bits = (ushort*)v; half* h = (half*)v;",
               {
                   "(vstore_half_rtz(1e9f, 0, h), bits[0] == 0x7bff)",
                   "(vstore_half(1e9f, 0, h), bits[0] == 0x7c00)",
                   "(vstore_half_rtp(1.0001f, 0, h), bits[0] == 0x3c01)",
                   "(vstore_half_rtn(-1e-30, 0, h), bits[0] == 0x8001)",
                   "(vstorea_half3((float3)(1, 2, 3), 1, h), bits[4] == 0x3c00 && bits[7] == 0)",
                   "vload_half3(1, h).z == 2 && vloada_half3(1, h).z == 3",
               });
}

TEST(Builtins, EdgeCasesAreAsSpecified) {
  expect_facts(
      "float whole; int i;",
      {
          "fract(-1e-30f, &whole) == 0x1.fffffep-1f && whole == -1",
          "fract(INFINITY, &whole) == 0 && isinf(whole)",
          "frexp(0x1p-149f, &i) == 0.5f && i == -148",
          "ilogb(0.0f) == FP_ILOGB0 && ilogb(NAN) == FP_ILOGBNAN && ilogb(0x1p-1070) == -1070",
          "nextafter(0.0f, -1.0f) == -0x1p-149f && nextafter(-1.0f, 0.0f) == -0x1.fffffep-1f",
          "nextafter(INFINITY, 0.0f) == FLT_MAX && isnan(nextafter(1.0f, NAN))",
          "(lgamma_r(-0.5f, &i), i == -1) && (lgamma_r(-1.5f, &i), i == 1)",
          "maxmag(-3.0f, 2.0f) == -3 && minmag(-3.0f, 2.0f) == 2 && isnan(nan(0ul))",
          "pow(10.0f, 2.0f) == 100 && pow(3.0, 3.0) == 27 && cbrt(27.0f) == 3 && log2(8.0f) == 3",
          "atan2pi(INFINITY, -INFINITY) == 0.75f && atan2pi(1.0, -1.0) == 0.75",
          "acospi(0.0f) == 0.5f",
          "sign(NAN) == 0 && signbit(sign(-0.0f)) && step(1.0f, 1.0f) == 1",
          "smoothstep(0.0f, 2.0f, 1.0f) == 0.5f && mix(2.0f, 4.0f, 0.25f) == 2.5f",
          "all(normalize((float3)(0)) == 0)",
          "all(normalize((float2)(0x1p-149f, 0)) == (float2)(1, 0))",
          "all(normalize((float2)(-INFINITY, 5)) == (float2)(-1, 0))",
          "all(cross((double4)(1, 0, 0, 9), (double4)(0, 1, 0, 9)) == (double4)(0, 0, 1, 0))",
          "select(1, 2, 1) == 2 && select((int2)(1), (int2)(2), (int2)(1, -1)).x == 1",
          "all(shuffle2((int2)(1, 2), (int2)(3, 4), (uint2)(7, 0)) == (int2)(4, 1))",
          "isnormal(FLT_MIN) && !isnormal(FLT_MIN / 2) && isnan((float2)(NAN)).y == -1",
          "get_global_size(3) == 1 && get_global_id(7) == 0",
      });
}

TEST(Builtins, GroupCopiesStrideOnTheGlobalSide) {
  const ir::Module kernel = prepared(R"(kernel void k(global int* data) {
    local int tile[3];
    event_t done = async_work_group_strided_copy(tile, data + 1, 3, 2, 0);
    wait_group_events(1, &done);
    done = async_work_group_copy(data, tile, 3, 0);
    wait_group_events(1, &done);
  })");
  std::vector data = {0, 1, 2, 3, 4, 5};
  interpret(kernel, std::span(data));
  EXPECT_EQ(data, (std::vector{1, 3, 5, 3, 4, 5}));
  EXPECT_EQ(count_of(kernel, ir::Op::Barrier), 2);
}

}  // namespace
}  // namespace gantry::frontend::test
