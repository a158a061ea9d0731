// Bundles, reflection, and the commands that make and show them.
#include <filesystem>

#include "fixture.hpp"

namespace gantry::test {
namespace {

using Bundles = AheadOfTime;

constexpr const char* kFortyTwo = "kernel void k(global int* out) { *out = 42; }";

TEST_F(Bundles, RunOnEveryBackend) {
  const std::string bundle = emit("bundle", "host", kFortyTwo);
  for (const BackendReport& backend : runtime.backends()) {
    if (!runtime.is_usable(backend.name)) continue;
    const Device device = runtime.device(backend.name);
    EXPECT_EQ(answer_of(device.build(bundle)), 42) << backend.name;
    EXPECT_EQ(Bundle::from_bytes(bundle).fit_on(device),
              backend.name == "cpu" ? GANTRY_BUNDLE_RUNS_AS_BUILT : GANTRY_BUNDLE_RUNS_FROM_IR);
  }
}

TEST_F(Bundles, RunAsAJobsProgramWithNoFrontEndAndNoCompile) {
  folder.write("k.cl", "kernel void k(global int* out) { *out = ANSWER; }");
  write_job("k.gbundle");
  std::filesystem::create_directory(folder.path("plugins"));
  std::filesystem::create_symlink(plugin_file("cpu"), folder.path("plugins/cpu.so"));
  folder.write("bare.yaml", "{plugin_dirs: [plugins], cache: {dir: cache}}");
  ASSERT_TRUE(
      shell("gantry compile k.cl -DANSWER=66 --target arm-64-linux,host && rm k.cl && "
            "gantry run job.yaml --config bare.yaml"))
      << said;
  EXPECT_EQ(folder.read("answer.bin"), std::string("B\0\0\0", 4));
  EXPECT_FALSE(std::filesystem::exists(folder.path("cache")));
}

TEST_F(Bundles, FallBackToTheirIrWhereTheirCodeMustNotRun) {
  const std::pair<std::string, const char*> cases[] = {
      {emit("bundle", "arm-64-linux", kFortyTwo), "cpu"},
      {emit("bundle", "avx2", kFortyTwo), "cpu:isa=baseline"},
      {emit("bundle", "host", kFortyTwo), "cpu:simd=false"},
      {compile(runtime, kFortyTwo, {.is_ir_only = true}).bytes, "cpu"}};
  for (const auto& [bundle, backend] : cases) {
    const Device device = runtime.device(backend);
    EXPECT_EQ(Bundle::from_bytes(bundle).fit_on(device), GANTRY_BUNDLE_RUNS_FROM_IR) << backend;
    EXPECT_EQ(answer_of(device.build(bundle)), 42);
  }
}

TEST_F(Bundles, KeepWhatTheRuntimeNeedsToPrint) {
  folder.write("k.cl", R"(kernel void k(global int* out) { printf("got %d\n", *out + 5); })");
  write_job("k.gbundle");
  ASSERT_TRUE(shell("gantry compile k.cl && gantry run job.yaml --backend cpu")) << said;
  EXPECT_THAT(said, HasSubstr("got 5"));
}

TEST_F(Bundles, SayWhatTheyWereBuiltFor) {
  const Bundle plain = Bundle::from_bytes(emit("bundle", "avx2"));
  EXPECT_THAT(plain.targets(), ElementsAre("x86-64-linux-avx2"));
  EXPECT_TRUE(plain.built_with("avx2") && plain.built_with("fp64"));
  EXPECT_FALSE(plain.built_with("avx512") || plain.has_code(90, GANTRY_AT_MOST));
  if (!compiles_for("cuda")) GTEST_SKIP() << "no CUDA compiler";

  const Bundle bundle = Bundle::from_bytes(
      compile(runtime, kSaxpy, {.targets = {"cuda", "cuda-cuda_capability_86"}}).bytes);
  EXPECT_EQ(bundle.images().size(), 3);
  EXPECT_TRUE(bundle.has_binary(86) && bundle.has_intermediate(86) && bundle.has_intermediate(75));
  EXPECT_FALSE(bundle.has_binary(75) || bundle.has_code(80));
  EXPECT_TRUE(bundle.has_intermediate(80, GANTRY_AT_MOST) &&
              bundle.has_binary(80, GANTRY_AT_LEAST));
  EXPECT_FALSE(bundle.has_binary(80, GANTRY_AT_MOST) || bundle.has_code(90, GANTRY_AT_LEAST));
}

TEST_F(Bundles, AreRefusedWhenDamaged) {
  const std::string sound = emit("bundle", "host", kFortyTwo);
  const auto build = [&](const std::string& bytes) {
    runtime.device().build(bytes, {}, "k.gbundle");
  };
  for (std::size_t at = 0; at < sound.size(); at += at < 80 ? 1 : 37) {
    std::string flipped = sound;
    flipped[at] ^= 0x10;
    EXPECT_ERROR(INVALID_ARGUMENT, "k.gbundle: cannot read the bundle", build(flipped));
    EXPECT_ERROR(INVALID_ARGUMENT, "k.gbundle: cannot read the bundle", build(sound.substr(0, at)));
  }
  std::string later = sound;
  later.at(std::string_view(GANTRY_BUNDLE_SIGNATURE).size()) = 99;
  EXPECT_ERROR(INVALID_ARGUMENT, "its format is version 99", build(later));
  EXPECT_ERROR(INVALID_ARGUMENT, "takes no defines",
               runtime.device().build(sound, {.defines = {"A"}}));
}

TEST_F(Bundles, AreTheSameEachTimeAndCanBeCompiledFurther) {
  const std::string bundle = emit("bundle", "host");
  EXPECT_EQ(emit("bundle", "host"), bundle);
  EXPECT_EQ(emit("object", "arm", bundle), emit("object", "arm"));
}

TEST_F(Bundles, AndProgramsReflectTheirParameters) {
  const std::string source = R"(
kernel void k(global float* out, global float* in, constant int* table, local float* tile, uint n) {
  out[n] = in[table[0]];
})";
  const auto describe = [](const gantry_kernel_info* kernel) {
    std::vector<std::string> lines;
    for (const auto* it : std::span(kernel->parameters, kernel->parameter_count)) {
      lines.push_back(fmt::format("{} {} {} {}", it->name, name_of(it->dtype),
                                  name_in(kAddressSpaceNames, it->kind), name_of(role_of(*it))));
    }
    return lines;
  };
  const auto expected =
      ElementsAre("out float32 global output buffer", "in float32 global input buffer",
                  "table int32 constant input buffer", "tile float32 local local memory",
                  "n uint32 private scalar");
  EXPECT_THAT(describe(runtime.device().build(source).kernels()[0]), expected);
  EXPECT_THAT(describe(Bundle::from_bytes(emit("bundle", "host", source)).kernels()[0]), expected);
}

TEST_F(Bundles, TheCommandLineShowsThemAndLosesNoFile) {
  folder.write("k.cl", kSaxpy);
  ASSERT_TRUE(shell("gantry compile k.cl --target avx2 && gantry inspect k.gbundle")) << said;
  EXPECT_THAT(said,
              testing::AllOf(HasSubstr("target x86-64-linux-avx2"), HasSubstr("output buffer")));
  ASSERT_TRUE(shell("gantry inspect k.cl --json")) << said;
  EXPECT_THAT(said, HasSubstr("\"input buffer\""));
  ASSERT_TRUE(shell("gantry compile k.cl --emit ir")) << said;
  EXPECT_THAT(said, HasSubstr("saxpy"));

  folder.write("bad.cl", "kernel void k() { nonsense; }");
  const std::string bundle = folder.read("k.gbundle");
  EXPECT_FALSE(shell("gantry compile bad.cl -o k.gbundle"));
  EXPECT_THAT(said, HasSubstr("bad.cl:1:"));
  EXPECT_FALSE(shell("gantry compile k.gbundle"));
  EXPECT_EQ(folder.read("k.gbundle"), bundle);
  EXPECT_TRUE(shell("gantry compile k.cl --emit poem; test $? = 2")) << said;
  EXPECT_FALSE(shell("gantry compile k.cl --emit asm --kernel saxpi"));
  EXPECT_THAT(said, HasSubstr("did you mean 'saxpy'"));
}

}  // namespace
}  // namespace gantry::test
