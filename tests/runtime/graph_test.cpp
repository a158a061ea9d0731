// How graphs are planned: what the fusion plugin is asked, what becomes of its answer, and which
// changes have a graph planned again.
#include <array>
#include <span>
#include <thread>

#include "fixture.hpp"

namespace gantry::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

const Range kFour{.global = {4}};

// Every program's kernel is k(out, in, n), which adds n to integers. The plugin keeps each step,
// unless a test says otherwise.
struct Graphs : MockTest {
  struct SeenStep {
    std::string name;
    bool has_code;
    std::vector<gantry_step_argument> arguments;
  };

  Graphs() {
    declare({pointer("global int*", "out", GANTRY_DTYPE_INT32),
             pointer("const global int*", "in", GANTRY_DTYPE_INT32), kCount});
    script.on_launch = [this](const mock::Launch& seen) {
      launches.push_back(seen);
      auto* to = reinterpret_cast<int*>(seen.arguments[0].memory);
      const auto* from = reinterpret_cast<const int*>(seen.arguments[1].memory);
      for (std::uint64_t i = 0; i < seen.range.global[0]; ++i)
        to[i] = from[i] + value_of<int>(seen.arguments[2]);
    };
    script.on_compile = [this](const gantry_facts&) { ++compiles; };
    script.on_fuse = [this](const gantry_fusion_request& request, const gantry_fusion_sink& sink) {
      note(request);
      answer(request, sink);
    };
    open(mock_config());
  }

  void open(const Config& config) {
    device = Runtime(config).device();
    stream = device.stream();
    add = device.build("", {.language = "mock"}).kernel("k");
    in = device.upload(std::vector{10, 20, 30, 40});
    out = device.allocate<int>(4);
    graph = device.graph();
  }

  void note(const gantry_fusion_request& request) {
    ++plans;
    EXPECT_EQ(request.device_kind, GANTRY_DEVICE_GPU);
    memories.clear();
    steps.clear();
    for (const auto* memory : std::span(request.memories, request.memory_count)) {
      memories.push_back(*memory);
    }
    for (const auto* step : std::span(request.steps, request.step_count)) {
      steps.push_back({step->name,
                       step->kernel != nullptr,
                       {step->arguments, step->arguments + step->argument_count}});
    }
  }

  static void keep_all(const gantry_fusion_request& request, const gantry_fusion_sink& sink) {
    for (std::uint32_t i = 0; i < request.step_count; ++i) sink.keep(sink.context, i);
  }

  // Makes one launch of each pair of launches, from the first's input with the second's amount.
  void fuse_pairs(std::uint32_t local_size = 0, std::uint32_t first = 0) {
    answer = [=, this](const gantry_fusion_request& request, const gantry_fusion_sink& sink) {
      for (std::uint32_t i = 0; i < request.step_count; ++i) {
        if (i < first || i + 1 == request.step_count || !steps[i].has_code) {
          sink.keep(sink.context, i);
          continue;
        }
        const std::array<gantry_argument_origin, 3> origins{{{i + 1, 0}, {i, 1}, {i + 1, 2}}};
        const std::array<std::uint32_t, 2> pair{i, i + 1};
        gantry_range range = request.steps[i]->range;
        if (local_size != 0) range = {1, {local_size, 1, 1}, {local_size, 1, 1}, {}};
        const gantry_fused_launch launch{
            sizeof launch, {"fused ", 6}, script.manifest, range, 3, origins.data(), 2,
            pair.data()};
        sink.launch(sink.context, &launch);
        sink.rely_on(sink.context, {i++, 2});
        sink.explain(sink.context, "fused a pair");
      }
    };
  }

  std::vector<int> replayed() {
    stream.replay(graph).wait();
    return out.read<int>();
  }
  const gantry_graph_memory& memory_of(std::size_t step, std::size_t index) const {
    return memories.at(steps.at(step).arguments.at(index).memory);
  }
  Buffer wrap(mock::HostObject& object) const {
    return device.wrap({{"memory", &object}}, GANTRY_DTYPE_INT32, 4);
  }

  std::function<void(const gantry_fusion_request&, const gantry_fusion_sink&)> answer = keep_all;
  int plans = 0;
  int compiles = 0;
  std::vector<gantry_graph_memory> memories;
  std::vector<SeenStep> steps;
  Kernel add;
  Buffer in;
  Buffer out;
  Graph graph;
};

TEST_F(Graphs, RecordingChecksAsAStreamDoesAndCompilesNothing) {
  EXPECT_ERROR(INVALID_ARGUMENT, "it takes 3 arguments", graph.launch(add, kFour, out, in));
  EXPECT_ERROR(INVALID_ARGUMENT, "does not fit int32", graph.launch(add, kFour, out, in, 1e12));
  EXPECT_ERROR(INVALID_ARGUMENT, "does not divide",
               graph.launch(add, {.global = {4}, .local = {3}}, out, in, 1));
  EXPECT_ERROR(INVALID_ARGUMENT, "a copy overlap", graph.copy(in.view(0, 3), in.view(1, 3)));
  EXPECT_ERROR(INVALID_ARGUMENT, "cannot fill", graph.fill(in, 1e12));
  EXPECT_ERROR(INVALID_ARGUMENT, "on another device", graph.fill(floats, 0));
  EXPECT_ERROR(NOT_FOUND, "did you mean 'twice'?", graph.run("twise", {out, in}));
  EXPECT_ERROR(INVALID_ARGUMENT, "the graph is on another device",
               floats.device().stream().replay(graph));
  EXPECT_EQ(graph.step_count(), 0);
  graph.launch(add, kFour, out, in, 1);
  EXPECT_EQ(compiles, 0);
}

TEST_F(Graphs, ARefusedChangeNamesItsStepAndLeavesTheGraphAsItWas) {
  graph.copy(out, in).launch(add, kFour, out, in, 1).run("twice", {out, out});
  EXPECT_ERROR(INVALID_ARGUMENT, "no step 3", graph.set_argument(3, 0, in));
  EXPECT_ERROR(INVALID_ARGUMENT, "no argument 3", graph.set_argument(1, 3, 1));
  EXPECT_ERROR(INVALID_ARGUMENT, "step 1 of the graph", graph.set_argument(1, 2, in));
  EXPECT_ERROR(INVALID_ARGUMENT, "it takes a buffer", graph.set_argument(0, 0, 1));
  EXPECT_ERROR(INVALID_ARGUMENT, "keeps its dtype and count",
               graph.set_argument(2, 0, in.view(0, 2)));
  EXPECT_ERROR(INVALID_ARGUMENT, "cannot replace", graph.replace(in, in.view(0, 2)));
  EXPECT_ERROR(INVALID_ARGUMENT, "ordinary host memory",
               graph.replace(in, device.allocate<int>(4, GANTRY_MEMORY_HOST)));
  EXPECT_THAT(replayed(), ElementsAre(13, 23, 33, 43));
  graph.set_argument(0, 0, in);
  EXPECT_ERROR(INVALID_ARGUMENT, "step 0 of the graph: the source and the", stream.replay(graph));
  graph.set_argument(0, 0, out);
  EXPECT_THAT(replayed(), ElementsAre(13, 23, 33, 43));
}

TEST_F(Graphs, TheRequestDescribesMemoriesAndSteps) {
  const Buffer big = device.allocate<int>(16);
  const Buffer scratch = graph.temporary<int>(8, "scratch");
  const Buffer state = graph.temporary(GANTRY_DTYPE_INT32, 4, "state", 7);
  graph.launch(add, kFour, scratch.view(4, 4), big.view(2, 4), 1)
      .launch(add, kFour, big.view(4, 4), state, 2)
      .fill(big.view(8, 4), 3)
      .set_argument(1, 2, 5)
      .prepare();
  EXPECT_EQ(memory_of(0, 0).lifetime, GANTRY_LIFETIME_REPLAY);
  EXPECT_EQ(memory_of(0, 0).size, 32);
  EXPECT_EQ(steps[0].arguments[0].offset, 16);
  EXPECT_EQ(&memory_of(0, 1), &memory_of(1, 0));
  EXPECT_EQ(memory_of(1, 0).size, 24);
  EXPECT_EQ(steps[1].arguments[0].offset, 8);
  EXPECT_NE(&memory_of(2, 0), &memory_of(1, 0));
  EXPECT_EQ(memory_of(1, 1).lifetime, GANTRY_LIFETIME_GRAPH);
  EXPECT_EQ(memory_of(1, 1).pattern_size, 4);
  EXPECT_EQ(memory_of(1, 1).pattern[0], 7);
  EXPECT_FALSE(steps[0].arguments[2].varies);
  EXPECT_TRUE(steps[1].arguments[2].varies);
  EXPECT_FALSE(steps[0].arguments[0].is_overwritten);
  EXPECT_TRUE(steps[2].arguments[0].is_overwritten);
}

TEST_F(Graphs, WrappedMemoryIsGroupedByAddress) {
  alignas(16) std::array<std::byte, 48> host{};
  mock::HostObject first{.memory = host.data()}, second{.memory = &host[8]},
      far{.memory = &host[32]};
  const Buffer overlapping = wrap(second);
  graph.launch(add, kFour, wrap(first), overlapping, 1).prepare();
  EXPECT_EQ(&memory_of(0, 0), &memory_of(0, 1));
  EXPECT_EQ(steps[0].arguments[1].offset, 8);
  graph.set_argument(0, 1, wrap(far)).prepare();
  EXPECT_NE(&memory_of(0, 0), &memory_of(0, 1));

  // The host has a handle of this one, whose address the mock does not tell.
  mock::HostObject exported{.memory = in.native<std::byte*>("memory").handle};
  graph.set_argument(0, 0, wrap(exported)).set_argument(0, 1, in).prepare();
  EXPECT_EQ(&memory_of(0, 0), &memory_of(0, 1));
  graph.clear();
}

TEST_F(Graphs, AFusedLaunchServesAndItsTemporaryGetsNoMemory) {
  fuse_pairs();
  const Buffer a = graph.temporary<int>(4), b = graph.temporary<int>(4),
               c = graph.temporary<int>(4);
  graph.launch(add, kFour, a, in, 0).launch(add, kFour, b, a, 1);
  graph.launch(add, kFour, c, b, 0).launch(add, kFour, out, c, 2);
  EXPECT_THAT(replayed(), ElementsAre(13, 23, 33, 43));
  EXPECT_THAT(launches.at(0).code, HasSubstr("fused"));
  EXPECT_EQ(compiles, 1);
  const GraphSummary summary = graph.summary();
  EXPECT_EQ(summary.command_count, 2);
  EXPECT_EQ(summary.temporary_bytes, 16);
  EXPECT_EQ(summary.explanation, "fused a pair\nfused a pair\n");
}

TEST_F(Graphs, OnlyAChangeThatFusionReliedOnPlansAgain) {
  fuse_pairs();
  const Buffer between = graph.temporary<int>(4);
  graph.launch(add, kFour, between, in, 0).launch(add, kFour, out, between, 1).prepare();
  graph.set_argument(1, 2, 5).set_argument(0, 2, 0);
  EXPECT_THAT(replayed(), ElementsAre(15, 25, 35, 45));
  EXPECT_EQ(plans, 1);
  EXPECT_EQ(compiles, 1);
  answer = keep_all;
  graph.set_argument(0, 2, 100);
  EXPECT_THAT(replayed(), ElementsAre(115, 125, 135, 145));
  EXPECT_TRUE(steps[0].arguments[2].varies);
  graph.set_argument(0, 2, 200).prepare();
  EXPECT_EQ(plans, 2);
}

TEST_F(Graphs, OnlyAChangeOfOverlapOrSizePlansAgain) {
  const Buffer ring = device.upload(std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  graph.launch(add, kFour, out, in, 1).prepare();
  graph.set_argument(0, 0, in).set_argument(0, 1, out).prepare();
  graph.set_argument(0, 0, ring.view(8, 4)).set_argument(0, 1, ring.view(4, 4)).prepare();
  graph.set_argument(0, 0, out);
  EXPECT_THAT(replayed(), ElementsAre(5, 6, 7, 8));
  EXPECT_EQ(plans, 1);
  graph.set_argument(0, 0, ring.view(1, 4)).prepare();
  EXPECT_EQ(plans, 2);
  graph.set_argument(0, 0, ring.view(5, 4)).set_argument(0, 1, ring.view(8, 4)).prepare();
  EXPECT_EQ(plans, 2);
  graph.set_argument(0, 0, ring.view(6, 4)).prepare();
  EXPECT_EQ(plans, 3);
  graph.set_argument(0, 0, out).prepare();
  graph.set_argument(0, 1, ring).prepare();
  EXPECT_EQ(plans, 5);
}

TEST_F(Graphs, TheBackendHearsOnlyOfWhatChanged) {
  std::vector<std::vector<std::uint32_t>> changes;
  script.on_replay = [&](const std::vector<std::uint32_t>& changed) { changes.push_back(changed); };
  graph.copy(out, in);
  for (int i = 0; i < 4; ++i) graph.launch(add, kFour, out, out, 1);
  const Gate gate(stream);
  stream.replay(graph).replay(graph.set_argument(4, 2, 2).set_argument(2, 2, 2));
  stream.replay(graph.replace(in, device.allocate<int>(4))).replay(graph.set_argument(4, 2, 2));
  gate.open();
  stream.wait();
  EXPECT_THAT(changes, ElementsAre(IsEmpty(), ElementsAre(2, 4), ElementsAre(0), IsEmpty()));
  EXPECT_EQ(control.live.sequences, 1);
}

TEST_F(Graphs, WhatTheDeviceCannotRunFusedRunsUnfused) {
  fuse_pairs(/*local_size=*/1024);
  const Buffer between = graph.temporary<int>(4);
  graph.launch(add, kFour, between, in, 1).launch(add, kFour, out, between, 2);
  EXPECT_THAT(replayed(), ElementsAre(13, 23, 33, 43));
  EXPECT_THAT(graph.summary().explanation, HasSubstr("not fused: k, k, since mock device 0"));
  EXPECT_THAT(graph.summary().explanation, HasSubstr("a group of 1024 work-items"));
}

TEST_F(Graphs, WithoutWorkingFusionStepsRunAsRecorded) {
  const auto explanation = [&] {
    graph.launch(add, kFour, out, in, 1);
    EXPECT_THAT(replayed(), ElementsAre(11, 21, 31, 41));
    return graph.summary().explanation;
  };
  answer = [](auto&, const gantry_fusion_sink& sink) { sink.keep(sink.context, 9); };
  EXPECT_THAT(explanation(), HasSubstr("the fusion plugin failed: its answer names step 9"));
  graph = Graph(device, {.fuse = false});
  EXPECT_THAT(explanation(), HasSubstr("turned off"));
  script.on_fuse = nullptr;
  open(mock_config());
  EXPECT_THAT(explanation(), HasSubstr("no fusion plugin"));
  EXPECT_EQ(plans, 1);
}

TEST_F(Graphs, NativeAndReportingKernelsAreOpaqueAndHaveAnOutsideEffect) {
  const Kernel native = device.build("", {.language = "mock-assembly"}).kernel("k");
  const Kernel reporting =
      kernel({pointer("global int*", "out", GANTRY_DTYPE_INT32), hidden(GANTRY_HIDDEN_REPORT)});
  graph.launch(native, kFour, out, in, 1).launch(reporting, kFour, out).prepare();
  EXPECT_EQ(steps[0].arguments[1].access, GANTRY_ACCESS_READ | GANTRY_ACCESS_WRITE);
  for (const SeenStep& step : steps) {
    EXPECT_FALSE(step.has_code);
    EXPECT_EQ(memories.at(step.arguments.back().memory).lifetime, GANTRY_LIFETIME_OUTSIDE);
    EXPECT_NE(step.arguments.back().access & GANTRY_ACCESS_WRITE, 0);
  }
}

TEST_F(Graphs, APlansLaunchesAreShownWithWhatTheyOverwrite) {
  graph.run("twice", {out, in});
  EXPECT_THAT(replayed(), ElementsAre(12, 22, 32, 42));
  ASSERT_EQ(steps.size(), 2);
  EXPECT_EQ(memory_of(0, 0).lifetime, GANTRY_LIFETIME_REPLAY);
  EXPECT_TRUE(steps[0].arguments[0].is_overwritten);
  EXPECT_TRUE(steps[1].arguments[0].is_overwritten);
  graph.set_argument(0, 1, out);
  EXPECT_THAT(replayed(), ElementsAre(14, 24, 34, 44));
  EXPECT_EQ(steps.size(), 3);  // The input is copied first.
}

TEST_F(Graphs, ThePortableVersionServesOnlyIfItFusesWithAnotherStep) {
  const auto record = [&] {
    graph.clear();
    const Buffer between = graph.temporary<int>(4);
    graph.run("twice",
              {between.reinterpret(GANTRY_DTYPE_FLOAT32), in.reinterpret(GANTRY_DTYPE_FLOAT32)});
    graph.launch(add, kFour, out, between, 1);
    return graph.summary().explanation;
  };
  fuse_pairs(0, /*first=*/1);
  EXPECT_THAT(record(), HasSubstr("step 0: operation 'twice' is served by 'portable'"));
  EXPECT_EQ(control.answers, 0);
  fuse_pairs();  // Only its own two launches.
  EXPECT_THAT(record(), HasSubstr("served by 'mock'"));
  EXPECT_TRUE(steps[0].arguments[0].is_overwritten);
  EXPECT_THAT(replayed(), Each(0));

  fuse_pairs(0, /*first=*/1);
  open(mock_config().set_yaml("ops: {twice: mock}"));
  EXPECT_THAT(record(), Not(HasSubstr("portable")));
}

TEST_F(Graphs, ATemporaryWhoseLifetimeThePluginShortenedIsShared) {
  const auto bytes = [&] {
    graph.clear();
    for (int i = 0; i < 3; ++i) {
      const Buffer zeros = graph.temporary(GANTRY_DTYPE_INT32, 4, "", 0);
      graph.launch(add, kFour, zeros, in, 1).launch(add, kFour, out, zeros, 1);
    }
    return graph.summary().temporary_bytes;
  };
  EXPECT_EQ(bytes(), 48);
  answer = [](const gantry_fusion_request& request, const gantry_fusion_sink& sink) {
    keep_all(request, sink);
    for (std::uint32_t i = 0; i < request.memory_count; ++i) {
      if (request.memories[i]->lifetime == GANTRY_LIFETIME_GRAPH)
        sink.shorten_lifetime(sink.context, i);
    }
  };
  EXPECT_EQ(bytes(), 16);
}

TEST_F(Graphs, AWrittenTemporaryNoLongerHasItsPattern) {
  const Buffer state = graph.temporary(GANTRY_DTYPE_INT32, 4, "state", 7);
  graph.launch(add, kFour, state, state, 1).prepare();
  graph.copy(out, state).prepare();
  EXPECT_EQ(memory_of(0, 0).pattern_size, 4);
  EXPECT_THAT(replayed(), Each(8));
  graph.copy(out, state).prepare();
  EXPECT_EQ(memory_of(0, 0).pattern_size, 0);
}

TEST_F(Graphs, AFailureIsReportedByTheNextWaitAndTheGraphGoesOn) {
  graph.launch(add, kFour, out, in, 1);
  const auto working = std::exchange(
      script.on_launch, [](const mock::Launch&) { throw Error(GANTRY_ERROR_DEVICE, "a fault"); });
  stream.replay(graph);
  EXPECT_ERROR(DEVICE, "a fault", stream.wait());
  script.on_launch = working;
  graph.fill(graph.temporary<int>(1 << 20), 0);
  script.on_allocate = [](gantry_memory_kind) { throw Error(GANTRY_ERROR_OUT_OF_MEMORY, "full"); };
  EXPECT_ERROR(OUT_OF_MEMORY, "", stream.replay(graph));
  script.on_allocate = nullptr;
  EXPECT_THAT(replayed(), ElementsAre(11, 21, 31, 41));
}

TEST_F(Graphs, ACallbackMayChangeAGraphWhoseReplaysAreFarAhead) {
  script.drops_launches = true;
  for (int i = 0; i < 1000; ++i) graph.launch(add, kFour, out, in, 1);
  std::atomic<int> queued = 0;
  stream.call([&](const Error*) {
    while (queued < 16) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    graph.set_argument(0, 2, 2);
  });
  for (; queued < 40; ++queued) stream.replay(graph);
  stream.wait();
  EXPECT_EQ(plans, 1);
}

TEST_F(Graphs, TenThousandStepsNeedTwoTemporariesOfMemory) {
  Buffer last = in;
  for (int i = 0; i < 10'000; ++i) {
    const Buffer next = graph.temporary<int>(4);
    graph.launch(add, kFour, next, last, 1);
    last = next;
  }
  graph.copy(out, last);
  EXPECT_THAT(replayed(), ElementsAre(10'010, 10'020, 10'030, 10'040));
  EXPECT_EQ(graph.summary().temporary_bytes, 32);
}

TEST_F(Graphs, AStepPastTheLimitIsRefused) {
  for (int i = 0; i < 250'000; ++i) graph.fill(out, i);
  EXPECT_ERROR(UNSUPPORTED, "at most 250000 steps", graph.fill(out, 0));
}

}  // namespace
}  // namespace gantry::test
