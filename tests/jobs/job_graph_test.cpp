// Operations as steps, temporaries, and what changes between runs.
#include <fmt/core.h>

#include <complex>

#include "common/expect_error.hpp"
#include "job_fixture.hpp"

namespace gantry::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using JobGraphs = JobFixture;

// `count` is a temporary that counts the steps of all runs.
constexpr const char* kCounterJob = R"(
params: {passes: 1, step: 1, n: 2}
programs: [k.cl]
buffers:
  count: {dtype: int32, shape: [1], fill: 100}
  other: {dtype: int32, shape: [n]}
  seen: {dtype: int32, shape: [1]}
steps:
  - {kernel: add, global: [1], args: [count, 0]}
  - {repeat: passes, steps: [{kernel: add, global: [1], args: [count, step]}]}
  - {kernel: add, global: [n], args: [other, 1]}
  - {kernel: copy, global: [1], args: [seen, count]}
outputs: {seen: seen.npy}
)";

TEST_F(JobGraphs, OperationsTakeShapesAndOptions) {
  Job job = run(R"(
params: {back: true}
buffers:
  whole: {dtype: int8, values: [[0, 1, 0, 0], [2, 2, 2, 2]]}
  signal: {dtype: complex64, shape: [2, 4]}
  spectrum: {dtype: complex64, shape: [2, 4]}
steps:
  - {op: convert, args: [signal, whole]}
  - {op: fft, args: [spectrum, signal], inverse: back}
)");
  using C = std::complex<float>;
  EXPECT_THAT(job.buffer("spectrum").read<C>(),
              ElementsAre(C(1), C(0, 1), C(-1), C(0, -1), C(8), C(0), C(0), C(0)));
  job.set("back", false);
  job.run(stream);
  EXPECT_EQ(job.buffer("spectrum").read<C>()[1], C(0, -1));
  EXPECT_THAT(job.summary().explanation, HasSubstr("fft (line 9)"));
}

TEST_F(JobGraphs, ATemporaryIsHiddenUnlessItIsKept) {
  Job job = open(kCounterJob);
  job.run(stream);
  EXPECT_ERROR(INVALID_ARGUMENT, "buffer 'count': it is a temporary", job.buffer("count"));
  EXPECT_EQ(job.layout("other").shape, Shape({2}));
  job = open(kCounterJob, {.keep = {"count"}});
  job.run(stream);
  EXPECT_THAT(job.buffer("count").read<int>(), ElementsAre(101));
  EXPECT_ERROR(CONFIG, "did you mean 'count'?", open(kCounterJob, {.keep = {"cuont"}}));
}

TEST_F(JobGraphs, ATemporaryKeepsItsContentsThroughEveryChange) {
  Job job = open(kCounterJob);
  const auto next_run = [&](const std::vector<Binding>& bindings = {}) {
    job.run(stream, bindings);
    return job.buffer("seen").read<int>().front();
  };
  EXPECT_EQ(next_run(), 101);
  job.set("step", 10);
  EXPECT_EQ(next_run(), 111);
  job.set("n", 5);
  EXPECT_EQ(next_run(), 121);
  EXPECT_EQ(next_run({{"other", device.allocate<int>(5)}, {"seen", device.allocate<int>(1)}}), 131);
  EXPECT_EQ(next_run({{"count", device.upload(std::vector{0})}}), 10);
  EXPECT_EQ(next_run(), 141);
  job.set("passes", 1009);  // Now two graphs share it.
  EXPECT_EQ(next_run(), 10231);
  EXPECT_THAT(job.summary().explanation, HasSubstr("'count' is no temporary: a long repeat"));
  job.set("passes", 2);
  EXPECT_EQ(next_run(), 10251);
  job.set("step", 0.5);
  EXPECT_THAT(failure_of(next_run), HasSubstr("job.yaml:10:"));
  job.set("step", 1);
  EXPECT_EQ(next_run(), 10253);
  job.reset();
  EXPECT_EQ(next_run(), 102);
}

TEST_F(JobGraphs, WhatAParamStopsOverwritingIsStillThere) {
  for (const std::string first_step :
       {"{repeat: fresh, steps: [{kernel: scale, global: [6], args: [table, x, gain]}]}",
        "{kernel: scale, global: [6*fresh], args: [table, x, gain]}"}) {
    Job job = open(R"(
params: {fresh: 1, gain: 2}
programs: [k.cl]
buffers: {x: {file: x.npy}, table: {dtype: float32, shape: [6]}, y: {dtype: float32, shape: [6]}}
outputs: {y: y.npy}
steps: [)" + first_step +
                   ", {kernel: scale, global: [6], args: [y, table, 1]}]");
    job.run(stream);
    EXPECT_THAT(job.summary().explanation, HasSubstr("after a change of 'fresh'"));
    job.set("fresh", 0);
    job.set("gain", 5);
    job.run(stream);
    EXPECT_THAT(job.buffer("y").read<float>(), ElementsAre(2, 4, 6, 8, 10, 12));
  }
}

TEST_F(JobGraphs, RepeatsOfAnyCountRunEveryStepInOrder) {
  folder.write("mix.cl", "kernel void mix_in(global uint* x, uint key) { *x = *x * 31 + key; }");
  Job job = open(R"(
params: {outer: 0, inner: 0}
programs: [mix.cl]
buffers: {x: {dtype: uint32, shape: [1]}}
steps:
  - repeat: outer
    steps:
      - &mix {kernel: mix_in, global: [1], args: [x, 1]}
      - {repeat: inner, steps: [{<<: *mix, args: [x, 2]}]}
      - {<<: *mix, args: [x, 3]}
  - {<<: *mix, args: [x, 4]}
outputs: {x: x.bin}
)",
                 {.fuse = false});
  std::uint32_t expected = 0;
  for (const int outer : {0, 1, 3, 131}) {
    for (const int inner : {0, 2, 128, 257, 1000}) {
      job.set("outer", outer);
      job.set("inner", inner);
      job.run(stream);
      for (int i = 0; i < outer; ++i) {
        for (int j = -1; j <= inner; ++j)
          expected = expected * 31 + (j < 0 ? 1 : j < inner ? 2 : 3);
      }
      expected = expected * 31 + 4;
      ASSERT_THAT(job.buffer("x").read<std::uint32_t>(), ElementsAre(expected))
          << outer << ' ' << inner;
      ASSERT_EQ(job.summary().command_count, outer * (inner + 2) + 1);
    }
  }
  job.set("outer", 99'999);
  job.set("inner", 998);
  job.prepare(stream);
  EXPECT_EQ(job.summary().command_count, 99'999'001);
}

TEST_F(JobGraphs, NewArgumentsAndBuffersCompileNothing) {
  Job job = open(kChainJob);
  std::vector<Buffer> frames{device.upload(std::vector(6, 1.0F)), device.allocate<float>(6)};
  job.prepare(stream, {{"x", frames[0]}, {"y", frames[1]}});
  const int builds_before = builds;
  EXPECT_GT(builds_before, 0);
  for (const float gain : {2.0F, 3.0F, 0.5F}) {
    job.set("gain", gain);
    job.run(stream, {{"x", frames[0]}, {"y", frames[1]}});
    std::swap(frames[0], frames[1]);
  }
  EXPECT_THAT(frames[0].read<float>(), Each(3 * 8 * 27));
  EXPECT_EQ(builds, builds_before);

  job.run(stream, {{"x", frames[0]}, {"y", frames[0]}});
  EXPECT_THAT(frames[0].read<float>(), Each(3 * 648));
}

TEST_F(JobGraphs, ValuesFollowTheirParams) {
  Job job = open(R"(
params: {a: 1}
programs: [k.cl]
buffers: {table: {dtype: int32, values: [a, a*2]}, y: {dtype: int32, shape: [2]}}
steps: [{kernel: copy, global: [2], args: [y, table]}]
outputs: {y: y.npy}
)");
  for (const int a : {1, 7}) {
    job.set("a", a);
    job.run(stream);
    EXPECT_THAT(job.buffer("y").read<int>(), ElementsAre(a, a * 2));
  }
}

TEST_F(JobGraphs, FusionIsExplainedInTheJobsTermsAndCanBeTurnedOff) {
  for (const bool fuse : {true, false}) {
    Job job = open(kChainJob, {.fuse = fuse});
    job.run(stream);
    EXPECT_THAT(job.buffer("y").read<float>(), ElementsAre(12, 24, 36, 48, 60, 72));
    const JobSummary summary = job.summary();
    EXPECT_EQ(summary.command_count, fuse ? 1 : 3) << summary.explanation;
    EXPECT_EQ(summary.temporary_bytes == 0, fuse);
    for (const char* part : {"scale (line 10)", "scale (line 12)", "doubled"}) {
      EXPECT_THAT(summary.explanation, HasSubstr(fuse ? part : "turned off"));
    }
  }
}

TEST_F(JobGraphs, TheBodyOfALongRepeatFuses) {
  Job job = open(R"(
params: {passes: 1}
programs: [k.cl]
buffers: {x: {file: x.npy}, t: {dtype: float32, shape: [6]}}
steps:
  - repeat: passes
    steps:
      - {kernel: scale, global: [6], args: [t, x, 2]}
      - {kernel: scale, global: [6], args: [x, t, -0.5]}
)");
  job.run(stream);
  job.set("passes", 1009);
  job.run(stream);
  EXPECT_THAT(job.buffer("x").read<float>(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_LT(job.summary().command_count, 1009 / 8) << job.summary().explanation;
}

TEST_F(JobGraphs, APrimeRepeatKeepsItsTemporariesUnlessItsLaunchesAreShort) {
  Job job = open(R"(
params: {n: 100000}
programs: [k.cl]
buffers: {x: {dtype: float32, shape: [n]}, t: {dtype: float32, shape: [n]}}
steps:
  - repeat: 1009
    steps:
      - {kernel: scale, global: [n], args: [t, x, 2]}
      - {kernel: scale, global: [n], args: [x, t, -0.5]}
outputs: {x: x.npy}
)");
  const auto shares_t_with_passes_left_over = HasSubstr("'t' is no temporary: a long repeat");
  job.prepare(stream);
  EXPECT_THAT(job.summary().explanation, testing::Not(shares_t_with_passes_left_over));
  job.set("n", 6);
  job.prepare(stream);
  EXPECT_THAT(job.summary().explanation, shares_t_with_passes_left_over);
}

}  // namespace
}  // namespace gantry::test
