// How targets are read, and that each token does something.
#include <set>

#include "fixture.hpp"

namespace gantry::test {
namespace {

using Targets = AheadOfTime;

TEST_F(Targets, AreParsedPrintedAndQueried) {
  const Target target(runtime, "linux-fma-tune_znver3-64-avx2-x86");
  EXPECT_EQ(target.to_string(), "x86-64-linux-tune_znver3-avx2-fma");
  EXPECT_EQ(Target(runtime, target.to_string()), target);
  EXPECT_EQ(target.architecture(), "x86");
  EXPECT_EQ(target.bits(), 64);
  EXPECT_EQ(target.os(), "linux");
  EXPECT_EQ(target.processor(), "znver3");
  EXPECT_THAT(target.features(), ElementsAre("avx2", "fma"));
  EXPECT_THAT(target.backends(), ElementsAre("cpu"));
  EXPECT_TRUE(target.has_feature("fma"));
  EXPECT_FALSE(target.has_feature("avx512"));
  EXPECT_EQ(Target(runtime, "arm-64-linux").architecture(), "arm");
  EXPECT_EQ(Target(runtime, "avx2").to_string(), "x86-64-linux-avx2");
}

TEST_F(Targets, TheHostIsThisProcessor) {
  const Target host = Target::host(runtime);
  EXPECT_EQ(host.has_feature("avx2"), __builtin_cpu_supports("avx2") != 0);
  EXPECT_EQ(host.has_feature("avx512_cannonlake"), __builtin_cpu_supports("avx512vbmi") != 0);
  EXPECT_EQ(host, Target(runtime, runtime.device().info().driver_version));
  EXPECT_EQ(Target(runtime, "host-tune_k8").processor(), "k8");
}

TEST_F(Targets, AWrongTokenIsNamed) {
  const std::pair<const char*, const char*> cases[] = {
      {"host-avx22", "unknown token 'avx22'; did you mean 'avx2'"},
      {"x86-32-linux", "unknown token '32'"},
      {"x86-64-windows", "unknown token 'windows'"},
      {"host--debug", "unknown token ''"},
      {"", "unknown token ''"},
      {"host-tune_", "unknown token 'tune_'"},
      {"host-arm", "'arm' is a second architecture"},
      {"tune_k8-tune_znver3", "'tune_znver3' is a second processor"},
      {"arm-64-linux-avx2", "'avx2' is only for x86"},
      {"arm-64-linux-tune_znver3", "'tune_znver3' names no arm processor"},
      {"host-tune_abacus", "'tune_abacus' names no x86 processor"}};
  for (const auto& [text, message] : cases) {
    EXPECT_ERROR(INVALID_ARGUMENT, message, Target(runtime, text).bits());
  }
}

TEST_F(Targets, EveryProcessorTokenChangesTheCode) {
  const std::string source = std::string(kSaxpy) + R"(
kernel void mix(global float* x, global half* h, global uchar* bytes, global const uchar* from) {
  size_t i = get_global_id(0);
  x[i] = floor(x[i]) / vload_half(i, h) + x[i] * x[i + 1];
  bytes[i] = from[3 * i] + from[3 * i + 1] * from[3 * i + 2];
})";
  std::set<std::string> objects;
  for (const std::string tokens :
       {"", "-sse41", "-avx", "-f16c", "-fma", "-avx2", "-avx2-fma", "-avx2-fma-tune_znver3",
        "-avx512", "-avx512_cannonlake", "-no_simd", "-debug", "-profile"}) {
    EXPECT_TRUE(objects.insert(emit("object", "x86-64-linux" + tokens, source)).second) << tokens;
  }
  EXPECT_EQ(emit("object", "avx512_skylake"), emit("object", "avx512"));
  EXPECT_THAT(emit("asm", "avx2-fma"), testing::AllOf(HasSubstr("vfmadd"), HasSubstr("%ymm")));
  EXPECT_THAT(emit("asm", "arm-64-linux"), testing::ContainsRegex("fmla\tv[0-9]+\\.4s"));
  EXPECT_THAT(emit("llvm", "avx512"), HasSubstr("x float>"));
}

TEST_F(Targets, StrictFloatRoundsEveryOperation) {
  constexpr const char* kSource = R"(
kernel void k(global int* out) {
  volatile float a = 1 + 0x1p-12f, b = -(1 + 0x1p-11f);
  *out = (a * a + b) * 0x1p24f;
})";
  const Device device = runtime.device();
  EXPECT_EQ(answer_of(device.build(emit("bundle", "host-strict_float", kSource))), 0);
  EXPECT_EQ(answer_of(device.build(emit("bundle", "host", kSource))),
            Target::host(runtime).has_feature("fma") ? 1 : 0);
  EXPECT_ERROR(
      INVALID_ARGUMENT, "'strict_float' contradicts",
      compile(runtime, kSource,
              {.targets = {"strict_float"}, .build = {.flags = {"-cl-fast-relaxed-math"}}}));
}

TEST_F(Targets, DebugAndProfileMapCodeToSourceLines) {
  EXPECT_THAT(emit("asm", "host"), Not(HasSubstr(".loc")));
  for (const char* target : {"host-debug", "host-profile"}) {
    EXPECT_THAT(emit("asm", target),
                testing::AllOf(HasSubstr("\"k.cl\""), testing::ContainsRegex("\\.loc\t1 4 ")));
    const std::string bundle = emit("bundle", target, "kernel void k(global int* x) { *x = 4; }");
    EXPECT_EQ(answer_of(runtime.device().build(bundle)), 4);
  }
}

TEST_F(Targets, OfOpenClAndVulkanHaveDoublesOnlyIfAsked) {
  constexpr const char* kSource = "kernel void k(global double* x) { x[0] *= x[1]; }";
  for (const auto& [backend, token] :
       {std::pair<std::string, std::string>{"opencl", "cl_doubles"}, {"vulkan", "vk_float64"}}) {
    if (!compiles_for(backend)) continue;
    EXPECT_THAT(Target(runtime, backend).backends(), ElementsAre(backend));
    EXPECT_ERROR(COMPILE, "has no fp64", emit("source", backend, kSource));
    EXPECT_THAT(emit("source", fmt::format("{}-{}", backend, token), kSource),
                testing::ContainsRegex("double|float64"));
    EXPECT_ERROR(INVALID_ARGUMENT, fmt::format("'{}' has no effect without '{}'", token, backend),
                 emit("ir", "host-" + token));
    EXPECT_ERROR(INVALID_ARGUMENT, "'debug' has no effect", emit("ir", backend + "-debug"));
    EXPECT_ERROR(UNSUPPORTED, "cannot emit 'llvm'", emit("llvm", backend));
  }
  if (compiles_for("vulkan")) {
    constexpr const char* kHalvesAndAtomics = R"(
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        kernel void k(global half* x, global long* n) { x[0] *= x[1]; atom_inc(n); })";
    EXPECT_ERROR(COMPILE, "fp16", emit("object", "vulkan-vk_atomics64", kHalvesAndAtomics));
    EXPECT_THAT(emit("source", "vulkan-vk_float16-vk_atomics64", kHalvesAndAtomics),
                testing::HasSubstr("atomicAdd"));
    EXPECT_TRUE(emit("object", "vulkan").starts_with("\x03\x02\x23\x07"));
  }
}

TEST_F(Targets, OfCudaNeedNoGpu) {
  if (!compiles_for("cuda")) GTEST_SKIP() << "no CUDA compiler";
  EXPECT_THAT(Target(runtime, "host-cuda").backends(), ElementsAre("cuda", "cpu"));
  EXPECT_THAT(emit("source", "host-cuda"), HasSubstr("__global__"));
  EXPECT_THAT(emit("asm", "host-cuda"), HasSubstr(".target sm_75"));
  EXPECT_THAT(emit("asm", "host-cuda-cuda_capability_90"),
              testing::AllOf(HasSubstr(".target sm_90"), Not(HasSubstr(".loc\t"))));
  EXPECT_THAT(emit("asm", "cuda-profile"), HasSubstr(".loc\t"));
  EXPECT_THAT(emit("asm", "cuda-debug"), HasSubstr("sm_75, debug"));
  EXPECT_TRUE(emit("object", "cuda-cuda_capability_90").starts_with("\177ELF"));
  EXPECT_ERROR(INVALID_ARGUMENT, "'cuda_capability_9x' names no",
               emit("ir", "cuda-cuda_capability_9x"));
  EXPECT_ERROR(INVALID_ARGUMENT, "without 'cuda'", emit("ir", "host-cuda_capability_90"));
  EXPECT_ERROR(INVALID_ARGUMENT, "several devices",
               emit("asm", "cuda-cuda_capability_80-cuda_capability_90"));
}

}  // namespace
}  // namespace gantry::test
