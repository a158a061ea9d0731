// Feeds the printed CUDA C to NVRTC, and reads the PTX for what makes it right and fast.
#include "compiler.hpp"

#include <gmock/gmock.h>

#include <filesystem>

#include "common/install_tree.hpp"
#include "common/scratch.hpp"
#include "gantry/ir/testing/generator.hpp"
#include "gantry/support/file.hpp"

namespace gantry::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

void expect_cubins(const ir::Module& program) {
  for (const ir::Function& kernel : program.functions) {
    if (!kernel.is_kernel) continue;
    for (const std::uint32_t known : {0U, kBestFacts}) {
      SCOPED_TRACE(kernel.name + (known == 0 ? " without facts" : " with facts"));
      EXPECT_NO_THROW(EXPECT_THAT(compile_for_cuda(program, kernel.name, "sm_90", known).code,
                                  testing::StartsWith("\177ELF")));
    }
  }
}

TEST(CudaCompiler, CompilesEveryConformanceKernel) {
  int files = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(install_tree() / "share/gantry/conformance")) {
    if (entry.path().extension() != ".cl") continue;
    SCOPED_TRACE(entry.path().filename());
    expect_cubins(translate(support::read_file(entry.path(), 1 << 20), entry.path()));
    ++files;
  }
  EXPECT_GT(files, 10);
}

TEST(CudaCompiler, CompilesRandomKernels) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    SCOPED_TRACE(seed);
    expect_cubins(ir::testing::generate_kernel(seed).module);
  }
}

// Of a kernel with these parameters and this body, in which `i` is the global id.
std::string ptx_of(const std::string& parameters, const std::string& body,
                   std::uint32_t known = kBestFacts, bool relaxed_math = false,
                   const char* target = "compute_90") {
  ir::Module program = translate("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(" +
                                 parameters + ") { int i = get_global_id(0); " + body + " }");
  program.relaxed_math = relaxed_math;
  return compile_for_cuda(program, "k", target, known).code;
}

std::size_t count_of(std::string_view word, std::string_view text) {
  std::size_t count = 0;
  for (auto at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1))
    ++count;
  return count;
}

const std::string kFloats = "global float* y, global const float* x, int n";

TEST(CudaCode, OfASimpleKernelHasNoOverhead) {
  EXPECT_THAT(
      ptx_of(kFloats, "y[i] += 2.5f * x[i];", kBestFacts & ~GANTRY_FACT_LARGE_RANGE, false,
             "compute_80"),
      AllOf(HasSubstr("ld.global.nc.f32"), HasSubstr("fma.rn.f32"), HasSubstr(".maxntid 128"),
            Not(HasSubstr("bra")), Not(HasSubstr("mul.lo.s64")), Not(HasSubstr("_param_2"))));
}

// A load that is not coherent could be moved above the wait.
TEST(CudaCode, ThatMayStartEarlyWaitsAndThenLoadsCoherently) {
  const std::string ptx =
      ptx_of(kFloats, "y[i] += 2.5f * x[i];", kBestFacts & ~GANTRY_FACT_LARGE_RANGE);
  EXPECT_LT(ptx.find("griddepcontrol.wait"), ptx.find("ld.global"));
  EXPECT_THAT(ptx, AllOf(HasSubstr("ld.global.f32"), Not(HasSubstr(".nc"))));
}

TEST(CudaCode, HasDotProductsOnlyOfWholeWords) {
  const auto sum_of = [](const std::string& terms) {
    return ptx_of("global int* y, global const char4* x",
                  "char4 a = x[i], b = x[i + 99]; y[i] += " + terms + ";",
                  kBestFacts & ~GANTRY_FACT_LARGE_RANGE);
  };
  EXPECT_THAT(sum_of("3 * a.x + 5 * a.z"), Not(HasSubstr("dp2a")));
  EXPECT_THAT(sum_of("a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w"),
              AllOf(HasSubstr("dp4a"), Not(HasSubstr("prmt"))));
}

TEST(CudaCode, OverALargeRangeMovesRowsWhole) {
  EXPECT_THAT(ptx_of(kFloats, "y[i] += 2.5f * x[i];"),
              AllOf(HasSubstr("ld.global.nc.v4.f32"), HasSubstr("st.global.v4.f32")));
}

TEST(CudaCode, AssumesNothingWithoutFacts) {
  EXPECT_THAT(ptx_of(kFloats, "y[i] = x[i];", 0),
              AllOf(Not(HasSubstr(".nc")), HasSubstr("bra"), HasSubstr(".maxntid 1024")));
}

TEST(CudaCode, UnrollsLoopsAndStepsThroughMemory) {
  const std::string ptx =
      ptx_of(kFloats, "float s = 0; for (int k = 0; k < n; k++) s += x[i * n + k]; y[i] = s;");
  EXPECT_GE(count_of("ld.global.nc.f32", ptx), 4);
  EXPECT_THAT(ptx, HasSubstr("+4]"));
}

TEST(CudaCode, KeepsAnArrayInRegistersThroughALoopWithSeveralConditions) {
  EXPECT_THAT(ptx_of(kFloats, R"(
      float a[6];
      for (int k = 0; k < 6; k++) a[k] = y[k];
      int k = 5;
      for (; k > 0 && a[k - 1] > x[i] && x[k] != 0; k--) a[k] = a[k - 1];
      y[i] = a[2] + a[4] + k;)"),
              Not(HasSubstr(".local")));
}

TEST(CudaCode, MultipliesInPlaceOfDividingByArguments) {
  EXPECT_THAT(ptx_of(kFloats, "y[i] = x[i % n] + x[i / (n * n + 1)];"),
              AllOf(Not(HasSubstr("div.")), Not(HasSubstr("rem."))));
}

TEST(CudaCode, MovesVectorsWholeWhereTheyAreAligned) {
  const std::string copy = "vstore4(vload4(i, x).wzyx, i, y);";
  EXPECT_THAT(ptx_of(kFloats, copy),
              AllOf(HasSubstr("ld.global.nc.v4"), HasSubstr("st.global.v4")));
  EXPECT_THAT(ptx_of(kFloats, copy, 0), Not(HasSubstr(".v4")));
  EXPECT_EQ(count_of("ld.global", ptx_of("global uchar16* x", "x[i] = ~x[i];", 0)), 1);
}

TEST(CudaCode, KnowsWhichMemoryIsShared) {
  for (const std::uint32_t known : {0U, kBestFacts}) {
    const std::string ptx = ptx_of(kFloats + ", local float* a", R"(
      local float fixed[64];
      local float* b = fixed;
      for (int k = 0; k < n; k++) {
        a[i] = b[i ^ k] + x[k];
        barrier(CLK_LOCAL_MEM_FENCE);
        local float* t = a; a = b; b = t;
      }
      y[i] = b[i];)",
                                   known);
    EXPECT_THAT(
        ptx, AllOf(HasSubstr("ld.shared.f32"), Not(HasSubstr("ld.f32")), Not(HasSubstr("st.f32"))));
  }
}

TEST(CudaCode, ReadsGlobalMemoryAgainAfterABarrier) {
  EXPECT_THAT(ptx_of(kFloats, "y[i] = 1; barrier(CLK_GLOBAL_MEM_FENCE); y[i + n] = y[i];"),
              HasSubstr("ld.global.f32"));
}

TEST(CudaCode, ReadsMemoryAgainAfterAWriteOfAnotherType) {
  EXPECT_THAT(ptx_of(kFloats, "y[i] = 1; ((global short*)y)[n] = 2; y[0] = y[i];"),
              HasSubstr("ld.global.f32"));
}

TEST(CudaCode, KeepsWhatMayHaveBeenWrittenOutOfTheReadOnlyCache) {
  for (const std::string choice :
       {"p = i & n ? x : y;", "p = i & n ? y : x;", "if (i & n) { y[0] = 2; p = y; }",
        "for (int k = 0; k < n; k++) { y[i + k] = p[i + 2 * k]; p = y; }",
        "global const float* all[] = {x, y, x + 1}; p = all[n];",
        "p = (global float*)(i & n ? (ulong)x : (ulong)y);"}) {
    EXPECT_THAT(
        ptx_of(kFloats, "global const float* p = x; y[i] = 1; " + choice + " y[i + n] = p[i];"),
        Not(HasSubstr(".nc")))
        << choice;
  }
}

TEST(CudaCode, KeepsLoadsThatMayBeJoinedOutOfTheReadOnlyCache) {
  for (const std::string choice :
       {"y[i + n] = i & n ? x[i] : y[n];", "if (i & n) y[i + n] = x[i]; else y[i + n] = y[n];"}) {
    EXPECT_THAT(ptx_of(kFloats, "y[i] = 1; " + choice), Not(HasSubstr(".nc"))) << choice;
  }
  for (const char* update : {"y[i] += 2 * x[i];", "if (i < n) y[i] += 2 * x[i];"}) {
    EXPECT_THAT(ptx_of(kFloats, update), HasSubstr(".nc")) << update;
  }
}

TEST(CudaCode, RoundsEachOperationUnlessMathsIsRelaxed) {
  const std::string body = "float p = x[i] * x[0]; y[i] = sqrt((p + x[1]) / x[2]);";
  EXPECT_THAT(ptx_of(kFloats, body), AllOf(HasSubstr("mul.rn.f32"), HasSubstr("add.rn.f32"),
                                           HasSubstr("div.rn.f32"), HasSubstr("sqrt.rn.f32")));
  EXPECT_THAT(ptx_of(kFloats, body, kBestFacts, true),
              AllOf(HasSubstr("sqrt.approx"), Not(HasSubstr("div.rn"))));
  EXPECT_THAT(ptx_of(kFloats, "y[i] = native_sin(x[i]);"), HasSubstr("sin.approx"));
}

TEST(CudaCode, ComputesWithHalvesWithoutAHeader) {
  EXPECT_THAT(
      ptx_of("global half* x, double d", "x[i] = x[i] * x[0] + (half)d;"),
      AllOf(HasSubstr("cvt.f32.f16"), HasSubstr("cvt.rn.f16.f32"), HasSubstr("cvt.rn.f16.f64")));
}

TEST(CudaCode, UsesOnlyMathsThatNvrtcHasWithoutAHeader) {
  const std::string sum =
      "x[i] = acosh(x[0]) + asinh(x[1]) + atanh(x[2]) + erfc(x[3]) + remainder(x[4], x[5]) + "
      "tgamma(x[6]) + exp10(x[7]) + rsqrt(x[8]);";
  EXPECT_THAT(ptx_of("global float* x", sum), HasSubstr("st.global.f32"));
  EXPECT_THAT(ptx_of("global double* x", sum), HasSubstr("st.global.f64"));
}

TEST(CudaCode, HoldsNoneOfTheUsersText) {
  ir::Module program =
      translate("kernel void k(global int* x) { local int a[2]; a[*x] = 1; *x = a[1]; }");
  const std::string text = "a\"){}\n#error é";
  ir::Function& kernel = program.functions.front();
  program.files.front() = kernel.name = kernel.parameters.front().name = text;
  for (ir::Variable& variable : kernel.variables) variable.name = text;
  EXPECT_THAT(compile_for_cuda(program, text, "compute_90", 0).code,
              HasSubstr(".entry gantry_a_error_("));
}

TEST(CudaCompiler, RefusesTargetsThatItCannotServe) {
  const ir::Module program = translate("kernel void k(void) {}");
  const auto refusal = [&](const char* target) {
    return failure_of([&] { compile_for_cuda(program, "k", target, 0); });
  };
  EXPECT_THAT(refusal("sm_90 -G"), HasSubstr("not a CUDA target"));
  EXPECT_THAT(refusal("sm_20"), HasSubstr("does not know compute capability 2.0"));
}

}  // namespace
}  // namespace gantry::test
