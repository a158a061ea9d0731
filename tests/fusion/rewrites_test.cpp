// What is fused and what is not. The decisions are the same on every backend, so one is enough.
#include <gmock/gmock.h>

#include "stages.hpp"

namespace gantry::fusion_test {
namespace {

using enum Holder;
using testing::Each;
using testing::ElementsAre;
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
  expect_one_kernel({.buffers = {Host, Host, Kept},
                     .stages = {{"interior", 2, 0}, {"blur", 1, 2}},
                     .width = 8,
                     .height = 6});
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
  expect_unfused({.buffers = {Host, Host, Kept},
                  .stages = {{"transpose", 2, 0}, {"blur", 1, 2}},
                  .width = 512,
                  .height = 512},
                 "would cost more");
}

TEST_P(Rewrites, DoNotMultiplyTheWorkOfSmallFiltersToSaveALaunch) {
  const Pipeline pipeline{{Host, Host, Kept, Kept, Kept},
                          {{"blur", 2, 0}, {"blur", 3, 2}, {"blur", 4, 3}, {"blur", 1, 4}}};
  EXPECT_EQ(expect_same_as_plain_launches(pipeline).command_count, 4);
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

TEST_P(Rounding, NoConstantIsFoldedWhereABufferWas) {
  const Program program = device().build(R"(
    kernel void start(global float* out) { out[get_global_id(0)] = 0.7371f; }
    kernel void use(global float2* out, const global float* in) {
      float x = in[get_global_id(0)];
      out[get_global_id(0)] = (float2)(x * x - 0.5433f, native_sin(x));
    })");
  const auto result = [&](bool fuse) {
    const Graph graph(device(), {.fuse = fuse});
    const Buffer between = graph.temporary<float>(4);
    const Buffer out = device().allocate<float>(8);
    graph.launch(program.kernel("start"), {.global = {4}}, between);
    stream().replay(graph.launch(program.kernel("use"), {.global = {4}}, out, between));
    EXPECT_EQ(graph.summary().command_count, fuse ? 1 : 2);
    return out.read<float>();
  };
  EXPECT_EQ(result(true), result(false));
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
  EXPECT_THAT(out.read<float>(), ElementsAre(44, 300, 1, 2050));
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
  EXPECT_THAT(out.read<int>(), ElementsAre(20, 21, 0, 0));
  stream().replay(graph.set_argument(1, 2, 1).set_argument(1, 3, 4));
  EXPECT_THAT(out.read<int>(), ElementsAre(21, 22, 23, 20));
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
  EXPECT_THAT(out.read<float>(), ElementsAre(40, 3, 20, 1));
  EXPECT_EQ(graph.summary().command_count, 1) << graph.summary().explanation;
}

// Graphs of small kernels on 8 integers.
class SmallGraphs : public conformance::BackendTest {
 protected:
  static constexpr std::size_t kCount = 8;

  Kernel kernel(const std::string& parameters, const std::string& body) const {
    return device()
        .build("kernel void k(" + parameters + ") { int i = get_global_id(0); " + body + " }")
        .kernel("k");
  }
  Kernel unary(const std::string& body) const {
    return kernel("global int* out, const global int* in", body);
  }
  Kernel reverse() const { return unary("out[i] = in[7 - i];"); }
  Buffer ramp() const { return device().upload(std::vector{1, 2, 3, 4, 5, 6, 7, 8}); }
  Buffer zeros() const { return device().upload(std::vector(kCount, 0)); }
  std::vector<int> after_replay(const Graph& graph, const Buffer& out) const {
    stream().replay(graph);
    return out.read<int>();
  }

  const Range all_{.global = {kCount}};
};

INSTANTIATE_TEST_SUITE_P(, SmallGraphs, testing::Values("cpu"), conformance::backend_label);

TEST_P(SmallGraphs, AnOptionalOutputMayBeNullOrEmptyAndBeGivenLater) {
  const Kernel copy = kernel("global int* out, const global int* in, global int* extra",
                             "out[i] = in[i]; if (extra && in[i] > 8) extra[i] = 1;");
  const Graph graph(device());
  const Buffer between = graph.temporary<int>(kCount);
  const Buffer out = zeros();
  graph.launch(copy, all_, between, ramp(), nullptr).launch(reverse(), all_, out, between);
  EXPECT_THAT(after_replay(graph, out), ElementsAre(8, 7, 6, 5, 4, 3, 2, 1));
  EXPECT_EQ(graph.summary().command_count, 1);
  EXPECT_EQ(graph.set_argument(0, 2, device().allocate<int>(0)).summary().command_count, 1);
  const Buffer extra = zeros();
  graph.set_argument(0, 1, device().upload(std::vector(kCount, 9))).set_argument(0, 2, extra);
  EXPECT_THAT(after_replay(graph, extra), Each(1));
}

TEST_P(SmallGraphs, AGuardRestsOnEveryPartOfItsCondition) {
  const Kernel mark = kernel("global int* out, int all", "if (all || i < 4) out[i] = 1;");
  const Graph graph(device());
  const Buffer out = zeros();
  graph.launch(mark, all_, out, 0).launch(unary("out[i] += in[i];"), all_, out, ramp());
  EXPECT_THAT(after_replay(graph, out), ElementsAre(2, 3, 4, 5, 5, 6, 7, 8));
  EXPECT_THAT(after_replay(graph.set_argument(0, 1, 1), out), ElementsAre(2, 3, 4, 5, 6, 7, 8, 9));
}

TEST_P(SmallGraphs, AStepThatIsNotFusedMayStartToRead) {
  const Kernel peek = kernel("global int* out, const global int* in, int n",
                             "if (i < n) atomic_add(out + i, in[7 - i]);");
  const Graph graph(device());
  const Buffer between = graph.temporary<int>(kCount);
  const Buffer peeked = zeros();
  graph.launch(unary("out[i] = in[i];"), all_, between, ramp());
  graph.launch(unary("out[i] = in[i];"), all_, zeros(), between);
  graph.launch(peek, all_, peeked, between, 0);
  EXPECT_THAT(after_replay(graph, peeked), Each(0));
  EXPECT_THAT(after_replay(graph.set_argument(2, 2, 2), peeked),
              ElementsAre(8, 7, 0, 0, 0, 0, 0, 0));
}

TEST_P(SmallGraphs, HalvesThatAreWrittenApartMayBeReadAsAWhole) {
  const Kernel split = kernel("global int* low, global int* high, const global int* in",
                              "low[i] = in[i]; high[i] = 10 * in[i];");
  const Graph graph(device());
  const Buffer whole = graph.temporary<int>(2 * kCount);
  const Buffer out = zeros();
  graph.launch(split, all_, whole.view(0, kCount), whole.view(kCount, kCount), ramp());
  graph.launch(unary("out[i] = in[i] + in[i + 8];"), all_, out, whole);
  EXPECT_THAT(after_replay(graph, out), ElementsAre(11, 22, 33, 44, 55, 66, 77, 88));
  EXPECT_EQ(graph.summary().temporary_bytes, 0) << graph.summary().explanation;
}

TEST_P(SmallGraphs, BytesOfAnUnwrittenElementKeepTheirOrder) {
  const Graph graph(device());
  const Buffer between = graph.temporary(GANTRY_DTYPE_INT32, kCount, "between", 0x04030201);
  const Buffer out = zeros();
  graph.launch(unary("if (i > 3) out[i] = in[i];"), all_, between, ramp());
  graph.launch(unary("out[i] = ((const global uchar*)in)[i] + 10 * in[7];"), all_, out, between);
  EXPECT_THAT(after_replay(graph, out), ElementsAre(81, 82, 83, 84, 81, 82, 83, 84));
}

TEST_P(SmallGraphs, RelaxedValuesSurviveAChangeOfOffset) {
  const Kernel twice =
      device()
          .build(R"(kernel void twice(global float* out, const global float* in, int flip) {
                                       out[get_global_id(0)] = 2 * in[get_global_id(0) ^ flip];
                                     })",
                 {.flags = {"-cl-fast-relaxed-math"}})
          .kernel("twice");
  const Graph graph(device());
  const Buffer first = graph.temporary<float>(2);
  const Buffer second = graph.temporary<float>(2);
  const Buffer out = device().allocate<float>(2);
  const Range raised{.global = {2, 1, 1}, .offset = {0, 0, 3}};
  graph.launch(twice, raised, first, device().upload(std::vector{1.0F, 3.0F}), 0);
  graph.launch(twice, raised, second, first, 0).launch(twice, {.global = {2}}, out, second, 1);
  stream().replay(graph);
  EXPECT_THAT(out.read<float>(), ElementsAre(24, 8));
  EXPECT_EQ(graph.summary().command_count, 1);
}

TEST_P(SmallGraphs, OtherWaysToWriteAnIndexAreUnderstood) {
  const std::vector<int> all{8, 7, 6, 5, 4, 3, 2, 1};
  for (const auto& [body, expected] : std::vector<std::pair<std::string, std::vector<int>>>{
           {"i = get_group_id(0) * get_local_size(0) + get_local_id(0); out[i] = in[i];", all},
           {"out[(i >> 1 << 1) | (i & 1)] = in[i];", all},
           {"if (i == 0 || i == 7) return; out[i] = in[i];", {9, 7, 6, 5, 4, 3, 2, 9}}}) {
    const Graph graph(device());
    const Buffer between = graph.temporary(GANTRY_DTYPE_INT32, kCount, "between", 9);
    const Buffer out = zeros();
    graph.launch(unary(body), {.global = {kCount}, .local = {4}}, between, ramp());
    graph.launch(reverse(), all_, out, between);
    EXPECT_EQ(after_replay(graph, out), expected) << body;
    EXPECT_EQ(graph.summary().temporary_bytes, 0) << body << graph.summary().explanation;
  }
}

TEST_P(SmallGraphs, TheExplanationNamesAnIndexThatMayChange) {
  const Graph graph(device());
  const Buffer between = graph.temporary<int>(kCount);
  graph.launch(kernel("global int* out, int stride, int value", "out[i * stride] = value;"), all_,
               between, 1, 5);
  graph.launch(reverse(), all_, zeros(), between).set_argument(0, 1, 1).set_argument(0, 2, 6);
  EXPECT_THAT(graph.summary().explanation, HasSubstr("no proof rests on 'stride', which"));
}

}  // namespace
}  // namespace gantry::fusion_test
