// What is fused and what is not. The decisions are the same on every backend, so one is enough.
#include <gmock/gmock.h>

#include "stages.hpp"

namespace gantry::fusion_test {
namespace {

using enum Holder;
using testing::HasSubstr;

class Rewrites : public PipelineTest {
 protected:
  void expect_one_kernel(const Pipeline& pipeline) const {
    const GraphSummary summary = expect_same_as_plain_launches(pipeline);
    EXPECT_EQ(summary.command_count, 1) << summary.explanation;
    EXPECT_EQ(summary.temporary_bytes, 0) << summary.explanation;
  }
  // 0 is the input, 1 the output, and 2 lies between.
  void expect_one_kernel(std::string_view first, std::string_view second) const {
    SCOPED_TRACE(testing::Message() << first << " then " << second);
    expect_one_kernel({{Host, Host, Kept}, {{first, 2, 0, 0}, {second, 1, 2, 0}}});
  }
  void expect_unfused(const Pipeline& pipeline, const std::string& reason) const {
    const GraphSummary summary = expect_same_as_plain_launches(pipeline);
    EXPECT_EQ(summary.command_count, pipeline.stages.size()) << summary.explanation;
    EXPECT_THAT(summary.explanation, HasSubstr(reason));
  }
};

INSTANTIATE_TEST_SUITE_P(, Rewrites, testing::Values("cpu"), conformance::backend_label);

TEST_P(Rewrites, JoinAChainOfElementwiseKernels) {
  expect_one_kernel({{Host, Host, Kept, Kept, Scratch, Kept},
                     {{"scale", 2, 0},
                      {"add", 3, 2, 0},
                      {"fold", 4, 3, 2},
                      {"by_row_and_column", 5, 4, 3},
                      {"scale", 1, 5}}});
  for (const char* same : {"quads", "pairs", "planes", "shade", "strided_loop"})
    expect_one_kernel(same, same);
}

TEST_P(Rewrites, JoinKernelsThatWorkInPlace) {
  expect_one_kernel({{Host, Host}, {{"scale", 1, 1}, {"add", 1, 1, 0}, {"accumulate", 1, 0}}});
  expect_one_kernel({{Host, Host, Kept}, {{"scale", 2, 0}, {"fold", 2, 2, 1}, {"scale", 0, 2}}});
}

TEST_P(Rewrites, JoinBothArmsOfADiamond) {
  expect_one_kernel(
      {{Host, Host, Kept, Kept}, {{"scale", 2, 0}, {"fold", 3, 0, 1}, {"add", 1, 2, 3}}});
}

TEST_P(Rewrites, InlineAProducerAtAnyLoad) {
  for (const char* consumer : {"blur", "gather", "transpose", "quads", "bytes", "strided_loop",
                               "running_sum", "tile_flip", "row_total", "left_half"}) {
    expect_one_kernel("scale", consumer);
  }
  for (const char* producer :
       {"blur", "gather", "transpose", "reverse_store", "quads", "pairs", "bytes"}) {
    expect_one_kernel(producer, "row_total");
  }
}

TEST_P(Rewrites, InlineAConsumerAtAnyStore) {
  for (const char* producer : {"strided_loop", "running_sum", "tile_flip", "less_row_mean"}) {
    expect_one_kernel(producer, "scale");
    expect_one_kernel(producer, "left_half");
  }
}

TEST_P(Rewrites, InlineOnBothSidesOfAKernelWithGroups) {
  expect_one_kernel(
      {{Host, Host, Kept, Kept, Kept},
       {{"scale", 2, 0}, {"less_row_mean", 3, 2, 0}, {"scale", 4, 3}, {"add", 1, 4, 0}}});
}

TEST_P(Rewrites, KeepWhatAProducerLeavesUnwritten) {
  expect_one_kernel("interior", "blur");
  expect_one_kernel("left_half", "transpose");
  expect_one_kernel({{Host, Host, Scratch}, {{"fill", 2}, {"keep_large", 2, 0}, {"blur", 1, 2}}});
}

TEST_P(Rewrites, LeaveWhatAnEarlierReplayWrote) {
  expect_unfused({{Host, Host, Kept}, {{"keep_large", 2, 1}, {"blur", 1, 2}}}, "'t2'");
  expect_unfused({{Host, Host, Kept}, {{"accumulate", 2, 0}, {"blur", 1, 2}}},
                 "it also reads 't2'");
  expect_unfused({{Host, Host, Kept, Host}, {{"blur", 3, 2}, {"scale", 2, 0}, {"blur", 1, 2}}},
                 "'t2' is needed later");
}

TEST_P(Rewrites, LeaveWhatTheHostCanSee) {
  expect_unfused({{Host, Host, Host}, {{"scale", 2, 0}, {"blur", 1, 2}}}, "is not a temporary");
}

TEST_P(Rewrites, LeaveAProducerWhoseInputIsOverwritten) {
  expect_unfused({{Host, Host, Kept}, {{"scale", 2, 0}, {"blur", 0, 2}}}, "changes meanwhile");
  expect_unfused({{Host, Host, Kept}, {{"scale", 2, 0}, {"copy", 0, 1}, {"blur", 1, 2}}},
                 "changes meanwhile");
}

TEST_P(Rewrites, LeaveAProducerThatCostsMoreThanItsLoads) {
  expect_unfused({.buffers = {Host, Host, Kept},
                  .stages = {{"blur", 2, 0}, {"blur", 1, 2}},
                  .width = 1024,
                  .height = 512},
                 "would cost more");
}

TEST_P(Rewrites, LetTemporariesShareMemoryOnceEachIsWrittenWhole) {
  const Pipeline pipeline{{Host, Host, Kept, Kept, Kept, Kept},
                          {{"tile_flip", 2, 0},
                           {"less_row_mean", 3, 2, 2},
                           {"tile_flip", 4, 3},
                           {"less_row_mean", 5, 4, 4},
                           {"tile_flip", 1, 5}}};
  const GraphSummary summary = expect_same_as_plain_launches(pipeline);
  EXPECT_LT(summary.temporary_bytes, 3 * sizeof(float) * pipeline.width * pipeline.height);
}

GANTRY_CONFORMANCE_SUITE(Rounding, PipelineTest);

TEST_P(Rounding, NothingIsContractedWhereABufferWas) {
  for (const std::vector<std::string>& flags :
       {std::vector<std::string>{}, {"-cl-fast-relaxed-math"}}) {
    const Pipeline pipeline{.buffers = {Host, Host, Kept},
                            .stages = {{"scale", 2, 0}, {"add", 1, 2, 0}},
                            .build_flags = flags};
    EXPECT_EQ(expect_same_as_plain_launches(pipeline).command_count, 1);
  }
}

TEST_P(Rounding, ValuesTakeTheTypeOfTheRemovedBuffer) {
  const Program program = device().build(R"(
    kernel void narrow(global uchar* bytes, global half* halves, const global float* in) {
      int i = get_global_id(0);
      bytes[i] = (int)in[i];
      vstore_half(in[i], i, halves);
    }
    kernel void widen(global float2* out, const global uchar* bytes, const global half* halves) {
      int i = get_global_id(0);
      out[i] = (float2)(bytes[1 - i], vload_half(1 - i, halves));
    })");
  const Graph graph(device());
  const Buffer bytes = graph.temporary<std::uint8_t>(2);
  const Buffer halves = graph.temporary(GANTRY_DTYPE_FLOAT16, 2);
  const Buffer out = device().allocate<float>(4);
  graph.launch(program.kernel("narrow"), {.global = {2}}, bytes, halves,
               device().upload(std::vector{2049.5F, 300.0F}));
  graph.launch(program.kernel("widen"), {.global = {2}}, out, bytes, halves);
  stream().replay(graph);
  EXPECT_THAT(out.read<float>(), testing::ElementsAre(44, 300, 1, 2050));
  EXPECT_EQ(graph.summary().command_count, 1);
}

TEST_P(Rewrites, HoldAfterAChangeOfAnIntegerThatTheyRestedOn) {
  const Kernel shift = device()
                           .build(R"(
    kernel void shift(global int* out, const global int* in, int by, int n) {
      int i = get_global_id(0);
      if (i < n) out[i] = in[(i + by) % 4] + 10;
    })")
                           .kernel("shift");
  const Graph graph(device());
  const Buffer between = graph.temporary<int>(4);
  const Buffer out = device().upload(std::vector(4, 0));
  graph.launch(shift, {.global = {4}}, between, device().upload(std::vector{0, 1, 2, 3}), 0, 4);
  graph.launch(shift, {.global = {4}}, out, between, 0, 2);
  stream().replay(graph);
  EXPECT_THAT(out.read<int>(), testing::ElementsAre(20, 21, 0, 0));
  stream().replay(graph.set_argument(1, 2, 1).set_argument(1, 3, 4));
  EXPECT_THAT(out.read<int>(), testing::ElementsAre(21, 22, 23, 20));
  EXPECT_EQ(graph.summary().command_count, 1);
}

TEST_P(Rewrites, LeaveTripsThatDependOnEachOtherInOneWorkItem) {
  const Program program = device().build(R"(
    kernel void chain(global int* x, int n) {
      for (int i = get_global_id(0); i < n; i += get_global_size(0)) x[i + 2] = x[i] + 1;
    }
    kernel void twice(global int* x) { x[get_global_id(0) + 2] *= 2; })");
  const Graph graph(device());
  const Buffer x = device().upload(std::vector(66, 0));
  graph.launch(program.kernel("chain"), {.global = {2}}, x, 64);
  graph.launch(program.kernel("twice"), {.global = {64}}, x);
  stream().replay(graph);
  EXPECT_EQ(x.read<int>().back(), 64);
}

TEST_P(Rewrites, InlineAProducerThatReadsAnImage) {
  const Program program = device().build(R"(
    kernel void sample(global float* out, read_only image2d_t image, constant float* gains) {
      int x = get_global_id(0), y = get_global_id(1);
      out[2 * y + x] = read_imagef(image, (int2)(x, y)).x * gains[x];
    }
    kernel void reverse(global float* out, constant float* in) {
      out[get_global_id(0)] = in[3 - get_global_id(0)];
    })");
  const Graph graph(device());
  const Buffer between = graph.temporary<float>(4);
  const Buffer out = device().allocate<float>(4);
  const Image image(device().upload(std::vector{1.0F, 2.0F, 3.0F, 4.0F}), {2, 2}, GANTRY_ORDER_R);
  graph.launch(program.kernel("sample"), {.global = {2, 2}}, between, image,
               device().upload(std::vector{1.0F, 10.0F}));
  graph.launch(program.kernel("reverse"), {.global = {4}}, out, between);
  stream().replay(graph);
  EXPECT_THAT(out.read<float>(), testing::ElementsAre(40, 3, 20, 1));
  EXPECT_EQ(graph.summary().command_count, 1) << graph.summary().explanation;
}

}  // namespace
}  // namespace gantry::fusion_test
