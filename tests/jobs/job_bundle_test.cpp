// Whole jobs as bundles, run with one backend's plugin and nothing else.
#include <fmt/core.h>

#include <random>

#include "common/expect_error.hpp"
#include "common/required_backends.hpp"
#include "gantry/bundle.hpp"
#include "job_fixture.hpp"

namespace gantry::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

class JobBundles : public JobFixture {
 protected:
  std::string bundle_of(const std::string& text, const JobOptions& options = {},
                        const std::string& target = "host") {
    return compile_job(runtime, folder.write("job.yaml", text), {target}, options).bytes;
  }

  // From here on, the device is that of a runtime with no other plugin.
  void strip_to(const std::string& backend) {
    for (const PluginReport& plugin : runtime.plugins()) {
      if (plugin.name != backend) continue;
      std::filesystem::create_directory(site.path(backend));
      std::filesystem::create_symlink(plugin.path, site.path(backend + "/only.so"));
    }
    const std::string settings = fmt::format("{{backend: {0}, plugin_dirs: [{0}]}}", backend);
    device = Runtime(counting(Config::from_file(site.write("bare.yaml", settings)))).device();
    stream = device.stream();
    builds = 0;
  }

  Job deploy(const std::string& bundle, const JobOptions& options = {}) {
    return {device, site.write("job.gbundle", bundle), options};
  }

  ScratchFolder site;
};

TEST_F(JobBundles, RunFusedWithNoSourceAndNoCompile) {
  const std::string bundle = bundle_of(kChainJob, {.params = {{"gain", "0.5"}}});
  strip_to("cpu");
  Job job = deploy(bundle);
  job.run(stream);
  EXPECT_THAT(job.buffer("y").read<float>(), ElementsAre(3, 6, 9, 12, 15, 18));
  EXPECT_EQ(job.summary().command_count, 1);

  const Buffer y = device.allocate<float>(6);
  job.set("gain", 10);
  job.run(stream, {{"x", device.upload(std::vector(6, 1.0F))}, {"y", y}});
  EXPECT_THAT(y.read<float>(), Each(60));
  EXPECT_EQ(job.summary().command_count, 1);

  save(site.path("other.npy"), array_of<float>({2, 3}, std::vector(6, 2.0F)));
  job = Job::from_bytes(device, bundle, {.inputs = {{"x", site.path("other.npy")}}, .fuse = false});
  job.run(stream);
  EXPECT_THAT(job.buffer("y").read<float>(), Each(6));
  EXPECT_EQ(job.summary().command_count, 3);
  EXPECT_EQ(builds, 0);
}

TEST_F(JobBundles, CarryOperationsToEveryBackend) {
  const std::string text = R"(
params: {gain: 1.0}
programs: [k.cl]
buffers:
  x: {dtype: float32, shape: [3, 64], fill: 2}
  scaled: {dtype: float32, shape: [3, 64]}
  signal: {dtype: complex64, shape: [3, 64]}
  spectrum: {dtype: complex64, shape: [3, 64]}
steps:
  - {kernel: scale, global: [3*64], args: [scaled, x, gain]}
  - {op: convert, args: [signal, scaled]}
  - {op: fft, args: [spectrum, signal], inverse: true}
outputs: {spectrum: spectrum.npy}
)";
  std::vector<float> expected(std::size_t{3} * 128);
  expected[0] = expected[128] = expected[256] = 64;
  for (const BackendReport& backend : runtime.backends()) {
    if (!is_required(backend.name) && !runtime.is_usable(backend.name)) continue;
    SCOPED_TRACE(backend.name);
    device = runtime.device(backend.name);
    Job live = open(text);
    live.prepare(device.stream());
    const std::string bundle = bundle_of(text, {}, backend.name == "cpu" ? "host" : backend.name);
    strip_to(backend.name);
    Job job = deploy(bundle, {.params = {{"gain", "0.5"}}});
    job.run(stream);
    EXPECT_THAT(job.buffer("spectrum").read<float>(),
                testing::Pointwise(testing::FloatNear(1e-4), expected));
    if (Bundle::from_bytes(bundle).fit_on(device) == GANTRY_BUNDLE_RUNS_AS_BUILT) {
      EXPECT_EQ(builds, 0);
    }
    EXPECT_LE(job.summary().command_count, live.summary().command_count)
        << job.summary().explanation;
  }
}

TEST_F(JobBundles, TakeOtherSizesOnlyWithThePlugins) {
  const std::string bundle = bundle_of(kChainJob);
  const std::string kept = bundle_of(kChainJob, {.keep = {"doubled"}});
  save(site.path("other.npy"), array_of<float>({1, 3}, {1, 2, 3}));
  const JobOptions other{.inputs = {{"x", site.path("other.npy")}}};
  Job job = deploy(bundle, other);
  job.run(stream);
  EXPECT_THAT(job.buffer("y").read<float>(), ElementsAre(12, 24, 36));
  EXPECT_EQ(job.summary().command_count, 1);

  strip_to("cpu");
  EXPECT_ERROR(UNAVAILABLE, "built for h = 2, w = 3, and this run has h = 1",
               deploy(bundle, other).run(stream));
  const Buffer doubled = device.allocate<float>(6);
  EXPECT_ERROR(UNAVAILABLE, "--keep doubled", deploy(bundle).run(stream, {{"doubled", doubled}}));
  deploy(kept).run(stream, {{"doubled", doubled}});
  EXPECT_THAT(doubled.read<float>(), ElementsAre(2, 4, 6, 8, 10, 12));
  EXPECT_EQ(builds, 0);
}

TEST_F(JobBundles, StreamAnyLength) {
  folder.write("lines.cl", kLinesProgram);
  save_lines(folder.path("lines.npy"), 2);
  const std::string bundle = bundle_of(kLinesJob, {.params = {{"size", "6"}}});
  const std::uint64_t lengths[] = {0, 1, 6, 11, 27};
  for (const std::uint64_t rows : lengths) {
    save_lines(folder.path("lines.npy"), rows);
    open(kLinesJob).run_batches(stream, {.out_dir = folder.path(std::to_string(rows))});
  }
  strip_to("cpu");
  for (const std::uint64_t rows : lengths) {
    save_lines(site.path("lines.npy"), rows);
    Job job = deploy(bundle);
    job.run_batches(stream, {.out_dir = site.path()});
    EXPECT_THAT(job.summary().explanation, testing::Not(HasSubstr("has no plan")));
    for (const char* name : {"sums.npy", "lines.bin", "histogram.npy"}) {
      EXPECT_TRUE(site.read(name) == folder.read(fmt::format("{}/{}", rows, name))) << rows << name;
    }
  }
  EXPECT_EQ(builds, 0);
}

TEST_F(JobBundles, FixTheParamsOfDefines) {
  folder.write("d.cl", "kernel void k(global int* x) { *x = N; }");
  Job job = deploy(bundle_of(R"(
params: {n: 5}
programs: [{file: d.cl, defines: {N: n}}]
buffers: {x: {dtype: int32, shape: [1]}}
steps: [{kernel: k, global: [1], args: [x]}]
outputs: {x: x.bin}
)",
                             {.params = {{"n", "6"}}}));
  job.run(stream);
  EXPECT_THAT(job.buffer("x").read<int>(), ElementsAre(6));
  job.set("n", 7);
  EXPECT_ERROR(CONFIG, "the bundle was compiled with n = 6", job.run(stream));
}

TEST_F(JobBundles, ServeAnotherTargetFromTheirIr) {
  const std::string bundle = bundle_of(kChainJob, {}, "vulkan");
  EXPECT_EQ(Bundle::from_bytes(bundle).fit_on(device), GANTRY_BUNDLE_RUNS_FROM_IR);
  strip_to("cpu");
  Job job = deploy(bundle);
  job.run(stream);
  EXPECT_THAT(job.buffer("y").read<float>(), ElementsAre(12, 24, 36, 48, 60, 72));
  EXPECT_EQ(job.summary().command_count, 1);
}

TEST_F(JobBundles, AreRefusedWhenDamagedOrMisused) {
  const std::string bundle = bundle_of(kChainJob);
  std::mt19937 random(9);
  for (int round = 0; round < 50; ++round) {
    std::string damaged = bundle;
    const std::size_t at = random() % bundle.size();
    damaged[at] = static_cast<char>(damaged[at] ^ (1 << round % 8));
    EXPECT_ERROR(INVALID_ARGUMENT, "cannot read the bundle",
                 deploy(round % 2 ? damaged : bundle.substr(0, at)));
  }
  EXPECT_ERROR(INVALID_ARGUMENT, "it holds a job", device.build(bundle));
  EXPECT_ERROR(INVALID_ARGUMENT, "holds a program and no job",
               deploy(compile_file(runtime, folder.path("k.cl")).bytes));
}

}  // namespace
}  // namespace gantry::test
