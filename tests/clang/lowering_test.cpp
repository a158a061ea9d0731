// What the IR and the manifest say that running a kernel would not show.
#include <gmock/gmock.h>

#include <array>

#include "gantry/ir/manifest.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/walk.hpp"
#include "translating.hpp"

namespace gantry::frontend::test {
namespace {

using ir::Op;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string text_of(std::string_view source) { return ir::to_text(translated(source).module); }

// The alignment of each load from global memory, and how many scalars it reads.
std::vector<std::pair<std::uint64_t, std::size_t>> global_loads(std::string_view source) {
  const ir::Function kernel = translated(source).module.functions.back();
  std::vector<std::pair<std::uint64_t, std::size_t>> loads;
  ir::for_each_instruction(kernel.body, [&](const ir::Instruction& load) {
    if (load.op == Op::Load && kernel.type_of(load.operands[0]) == ir::Type::GlobalPointer) {
      loads.emplace_back(load.immediate, load.results.size());
    }
  });
  return loads;
}

TEST(Lowering, LoadsStateTheirTrueAlignment) {
  using testing::Pair;
  EXPECT_THAT(
      global_loads(R"(
    typedef struct __attribute__((packed)) { char c; float4 v; int a[2]; } Packed;
    kernel void k(global float4* v, global float* f, global Packed* p, int i) {
      *v = v[i]; *v = vload4(i, f); *v = p->v; *f = p->a[i]; *f = v->z; v->xyz = v->xyz;
    })"),
      ElementsAre(Pair(16, 4), Pair(4, 4), Pair(1, 4), Pair(1, 1), Pair(8, 1), Pair(16, 3)));
}

TEST(Lowering, FusesWithinOneExpressionOnly) {
  const auto fused = [](const std::string& body) {
    const std::string head = "kernel void k(global float* o, float a, float b, float c) {\n";
    return count_of(translated(head + body + "}").module, Op::FloatMulAdd);
  };
  for (const char* body : {"*o = a * b + c;", "*o = c - a * b;", "*o = a * b - c;", "*o += a * b;",
                           "*o = -(a * b) + c;", "*o = a * b + b * c;", "*o = mad(a, b, c);"}) {
    EXPECT_EQ(fused(body), 1) << body;
  }
  for (const char* body :
       {"float p = a * b; *o = p + c;", "*o = a * b + 1.0;", "*o = 2.0f * 3.0f + c;",
        "#pragma OPENCL FP_CONTRACT OFF\n*o = a * b + c;"}) {
    EXPECT_EQ(fused(body), 0) << body;
  }
}

TEST(Lowering, OnlySignedScalarArithmeticPromisesNotToWrap) {
  EXPECT_THAT(text_of("kernel void k(int a, long b) { a += 1; b *= b; }"),
              testing::AllOf(HasSubstr("add nsw"), HasSubstr("mul nsw")));
  EXPECT_THAT(text_of("kernel void k(uint a, char c, int2 v, int i) { a += 1; c++; v *= v; i = "
                      "abs(i) + mul24(i, i); }"),
              Not(HasSubstr("nsw")));
}

TEST(Lowering, SimpleBuiltinsArePlainOperations) {
  const ir::Module module = translated(R"(kernel void k(global int* o, int i, float x) {
    *o = clamp(mad24(i, i, (int)abs(i)), min(i, 1), select(2, 3, isless(x, 1.0f))) + convert_int(x);
  })")
                                .module;
  EXPECT_EQ(count_of(module, Op::Builtin), 0);
}

TEST(Lowering, BuiltinsAreNamedByTheirFirstParameter) {
  const std::string text =
      text_of(R"(kernel void k(global float4* v, global ulong* u, global int* i) {
    *v = exp(*v) * dot(*v, *v) + native_sin(frexp(v->x, i)); *u = mul_hi(*u, *u);
  })");
  for (const char* name : {"exp.f32", "dot.f32x4", "native_sin.f32", "frexp.f32", "mul_hi.u64"}) {
    EXPECT_THAT(text, HasSubstr('"' + std::string(name) + '"'));
  }
}

TEST(Lowering, VolatileAccessesAreMarked) {
  const ir::Module module = prepared(R"(typedef struct { int a[2]; } S;
    kernel void k(volatile global S* s, int i) { int unused = s->a[i]; })");
  EXPECT_EQ(count_of(module, Op::Load), 1);
}

TEST(Lowering, AConstPrivateTableBecomesConstantData) {
  const ir::Module module = prepared(R"(kernel void k(global int* o, int i) {
    const int table[2][3] = {{1, 2}, {[2] = 9}};
    *o = table[1][i];
  })");
  EXPECT_EQ(count_of(module, Op::Store), 1);
  int result = 0;
  const int index = 2;
  interpret(module, std::span(&result, 1), index);
  EXPECT_EQ(result, 9);
}

TEST(Lowering, ConstantDataHasCLayout) {
  const ir::Module module = translated(R"(
    typedef struct { char c; short2 v; char text[3]; union { uchar b; short s; }; } S;
    constant S data[2] = {{-1, (short2)(1, 0x302), "ab", {.s = 0x504}}};
    constant int unused = 1;
    kernel void k(global char* o) { *o = data[*o].c; })")
                                .module;
  ASSERT_EQ(module.constants.size(), 1);
  std::vector<std::uint8_t> expected = {255, 0, 0, 0, 1, 0, 2, 3, 'a', 'b', 0, 0, 4, 5};
  expected.resize(32);
  EXPECT_EQ(module.constants[0].bytes, expected);
}

TEST(Lowering, LargeStructsAreCopiedAndClearedByLoops) {
  const std::string source = R"(typedef struct { int a[1000]; } Big;
    Big bumped(Big b, int i) { b.a[i] += 5; return b; }
    kernel void k(global int* o, int i) {
      Big first = {{1, 2}};
      Big second = i ? bumped(first, i) : first;
      o[0] = first.a[i]; o[1] = second.a[i]; o[2] = second.a[999];
    })";
  EXPECT_LT(count_of(translated(source).module, Op::Store), 30);
  std::array results = {-1, -1, -1};
  const int index = 1;
  interpret(prepared(source), std::span(results), index);
  EXPECT_THAT(results, ElementsAre(2, 7, 0));
}

TEST(Lowering, InstructionsKnowTheirPlace) {
  const ir::Module module = translated("kernel void k(global int* o) {\n  *o = 1;\n}").module;
  EXPECT_EQ(ir::describe(module, module.functions[0].body.instructions.back().location),
            "test.cl:2:6");
}

TEST(Manifest, DescribesParametersAsDeclared) {
  const ir::Manifest manifest(translated(R"(
    typedef struct { char tag; float3 at; int n[2]; union { short s; double d; } u; } Item;
    __attribute__((reqd_work_group_size(8, 4, 1)))
    kernel void k(const global float4* in, constant Item* items, local half* tile, global void* any, Item item) {
      local int counts[10];
      counts[get_local_id(0)] = in->x;
    }
    kernel void caller(local half* tile) { k(0, 0, tile, 0, (Item){0}); })")
                                  .module);
  ASSERT_EQ(manifest.get().kernel_count, 2);
  const gantry_kernel_info& kernel = *manifest.get().kernels[0];
  EXPECT_STREQ(kernel.name, "k");
  EXPECT_THAT(kernel.required_local_size, ElementsAre(8, 4, 1));
  EXPECT_EQ(kernel.local_memory, 40);

  const auto summary = [&](unsigned index) {
    const gantry_parameter& p = *kernel.parameters[index];
    return std::tuple(p.kind, std::string(p.type_name), p.dtype, p.vector_width, p.size,
                      p.alignment);
  };
  using testing::FieldsAre;
  EXPECT_THAT(summary(0), FieldsAre(GANTRY_PARAMETER_GLOBAL, "const global float4*",
                                    GANTRY_DTYPE_FLOAT32, 4, 16, 16));
  EXPECT_THAT(summary(1),
              FieldsAre(GANTRY_PARAMETER_CONSTANT, "constant Item*", GANTRY_DTYPE_NONE, 1, 48, 16));
  EXPECT_THAT(summary(2),
              FieldsAre(GANTRY_PARAMETER_LOCAL, "local half*", GANTRY_DTYPE_FLOAT16, 1, 2, 2));
  EXPECT_THAT(summary(3),
              FieldsAre(GANTRY_PARAMETER_GLOBAL, "global void*", GANTRY_DTYPE_NONE, 1, 0, 1));
  const gantry_parameter& item = *kernel.parameters[4];
  EXPECT_THAT(
      std::vector(item.fields, item.fields + item.field_count),
      ElementsAre(FieldsAre(0, 1, GANTRY_DTYPE_INT8), FieldsAre(16, 3, GANTRY_DTYPE_FLOAT32),
                  FieldsAre(32, 2, GANTRY_DTYPE_INT32), FieldsAre(40, 1, GANTRY_DTYPE_INT16)));
}

// The interpreter fails where arithmetic that is marked as never wrapping does.
TEST(Lowering, SpeculatedArithmeticMayWrap) {
  const ir::Module kernel = prepared(R"(kernel void k(global int* o, int n, int m) {
    o[0] = n < INT_MAX && n + 1 > m;
    o[1] = n > 9 || n * 2 > m;
    o[2] = n > 9 ? 7 : m - n - n;
    if (n < 9) m = n + 3;
    o[3] = m;
  })");
  std::array<int, 4> results{};
  interpret(kernel, std::span(results), std::numeric_limits<int>::max(), -5);
  EXPECT_THAT(results, ElementsAre(0, 1, 7, -5));
}

TEST(Lowering, VectorLogicInATableGivesAllOnes) {
  const ir::Module kernel = prepared(R"(kernel void k(global int2* o, int n) {
    const int2 either = (int2)(0, 2) || (int2)0;
    const int2 direct[] = {(int2)(1, 0) && (int2)2}, named[] = {either};
    o[0] = direct[n];
    o[1] = named[n];
  })");
  alignas(8) std::array<int, 4> results{};
  interpret(kernel, std::span(results), 0);
  EXPECT_THAT(results, ElementsAre(-1, 0, 0, -1));
}

TEST(Lowering, UnrollHintsOutliveThePasses) {
  for (const auto& [hint, expected] :
       {std::pair{"_Pragma(\"unroll 4\")", "loop unroll 4 "},
        {"_Pragma(\"nounroll\")", "loop unroll 1 "},
        {"__attribute__((opencl_unroll_hint))", "loop unroll 4294967295 "}}) {
    const ir::Module kernel = prepared(std::string("kernel void k(global int* o, int n) {") + hint +
                                       " for (int i = 0; i < n; ++i) o[i] = i; }");
    EXPECT_THAT(ir::to_text(kernel), testing::HasSubstr(expected));
  }
}

}  // namespace
}  // namespace gantry::frontend::test
