// Graphs of copies and fills: replays, changes, temporaries and lifetimes.
#include <thread>

#include "device/device_test.hpp"

namespace gantry::conformance {
namespace {

using testing::Each;
using testing::ElementsAre;

GANTRY_CONFORMANCE_SUITE(DeviceGraphs, BackendTest);

// Enough steps for any backend to prepare them, which copy `from` to `to`.
void relay(const Graph& graph, const Buffer& to, const Buffer& from) {
  Buffer last = from;
  for (int i = 0; i < 70; ++i) {
    const Buffer next = graph.temporary(from.dtype(), from.size());
    graph.copy(next, last);
    last = next;
  }
  graph.copy(to, last);
}

Graph unfused(const Device& device) { return Graph(device, {.fuse = false}); }

TEST_P(DeviceGraphs, AnEmptyGraphAndEmptyStepsDoNothing) {
  const Graph graph = device().graph();
  stream().replay(graph).wait();
  graph.fill(graph.temporary<int>(0), 1).copy(device().allocate<int>(0), graph.temporary<int>(0));
  stream().replay(graph).wait();
  EXPECT_EQ(graph.summary().command_count, 0);
}

TEST_P(DeviceGraphs, EachReplayHasTheArgumentsOfItsTime) {
  const Buffer value = device().allocate<int>(4);
  const Buffer all = device().allocate<int>(200);
  const Graph graph = unfused(device());
  relay(graph.fill(value, 0), all.view(0, 4), value);
  std::vector<int> expected;
  for (const bool is_held : {false, true}) {
    const Gate gate = is_held ? Gate(stream()) : Gate();
    expected.clear();
    for (int i = 0; i < 50; ++i) {
      const int number = is_held ? -i : i;
      graph.set_argument(0, 1, number)
          .set_argument(graph.step_count() - 1, 0, all.view(4UL * i, 4));
      stream().replay(graph);
      expected.insert(expected.end(), 4, number);
    }
    gate.open();
    EXPECT_EQ(all.read<int>(), expected);
  }
}

TEST_P(DeviceGraphs, FillsOfEveryWidthCanChange) {
  const Buffer bytes = device().allocate_bytes(64);
  const Buffer out = device().allocate_bytes(64);
  const Graph graph = unfused(device());
  relay(graph.fill(bytes, 0), out, bytes);
  for (const std::size_t width : {1, 2, 4, 8, 16}) {
    for (const int step : {0, 1, 3, 0}) {
      std::vector<std::uint8_t> pattern(width), expected(64);
      for (std::size_t i = 0; i < 64; ++i) expected[i] = pattern[i % width] = 1 + i % width * step;
      stream().replay(graph.set_argument(0, 1, pattern));
      EXPECT_EQ(out.read<std::uint8_t>(), expected);
    }
  }
}

TEST_P(DeviceGraphs, AReplacementTakesThePlaceOfViewsTooInEveryKindOfMemory) {
  Buffer source = device().upload(counting(8));
  const Buffer out = device().allocate<int>(4);
  const Graph graph = unfused(device());
  relay(graph, out, source.view(2, 4));
  int first = 0;
  for (const auto kind : {GANTRY_MEMORY_DEVICE, GANTRY_MEMORY_PINNED, GANTRY_MEMORY_DEVICE,
                          GANTRY_MEMORY_HOST, GANTRY_MEMORY_HOST, GANTRY_MEMORY_DEVICE}) {
    const Buffer next = device().upload(counting(9, first += 10), kind).view(1, 8);
    stream().replay(graph.replace(std::exchange(source, next), next));
    EXPECT_EQ(out.read<int>(), counting(4, first + 3));
  }
}

TEST_P(DeviceGraphs, AnInitialValueIsGivenOnceAndWhatIsLeftSurvivesAClear) {
  const Buffer in = device().upload(std::vector{1, 2});
  const Buffer out = device().allocate<int>(2);
  const Graph graph = device().graph();
  const Buffer delayed = graph.temporary(GANTRY_DTYPE_INT32, 2, "delayed", 7);
  stream().replay(graph.copy(out, delayed).copy(delayed, in));
  EXPECT_THAT(out.read<int>(), Each(7));
  stream().fill(in, 3).replay(graph);
  EXPECT_THAT(out.read<int>(), ElementsAre(1, 2));
  graph.clear();
  stream().replay(graph.copy(out, delayed));
  EXPECT_THAT(out.read<int>(), Each(3));
}

TEST_P(DeviceGraphs, TemporariesShareMemoryAndUnusedOnesGetNone) {
  const Buffer in = device().upload(counting(256));
  const Buffer out = device().allocate<int>(256);
  const Graph graph = unfused(device());
  const Buffer unused = graph.temporary(GANTRY_DTYPE_INT32, 1 << 20, "unused", 0);
  const Buffer overwritten = graph.temporary(GANTRY_DTYPE_INT32, 256, "overwritten", 0);
  relay(graph.copy(overwritten, in), out, overwritten);
  stream().replay(graph);
  EXPECT_EQ(out.read<int>(), counting(256));
  EXPECT_EQ(graph.summary().temporary_bytes, 2 * in.bytes());
}

TEST_P(DeviceGraphs, ATemporaryIsRefusedOutsideItsGraph) {
  const Buffer plain = device().allocate<int>(4);
  const Buffer part = device().graph().temporary<int>(8, "t").view(4, 4);
  const char* const reason = "the buffer 't' is a graph's temporary";
  EXPECT_ERROR(INVALID_ARGUMENT, reason, part.read<int>());
  EXPECT_ERROR(INVALID_ARGUMENT, reason, part.write(counting(4)));
  EXPECT_ERROR(INVALID_ARGUMENT, reason, part.map<int>());
  EXPECT_ERROR(INVALID_ARGUMENT, reason, stream().fill(part.reinterpret(), 0));
  EXPECT_ERROR(INVALID_ARGUMENT, reason, stream().copy(plain, part));
  EXPECT_ERROR(INVALID_ARGUMENT, reason, device().graph().copy(plain, part));
  EXPECT_ERROR(INVALID_ARGUMENT, reason, device().graph().fill(plain, 0).replace(plain, part));
  if (const Kernel add = adding_kernel(device())) {
    EXPECT_ERROR(INVALID_ARGUMENT, reason, stream().launch(add, {.global = {4}}, part, 1));
  }
}

TEST_P(DeviceGraphs, AGraphAndItsBuffersMayBeDroppedWhileAReplayIsQueued) {
  const Buffer out = device().allocate<int>(1000);
  const Gate gate(stream());
  {
    const Graph graph = unfused(device());
    relay(graph, out, device().upload(counting(1000)));
    stream().replay(graph);
  }
  const Buffer other = device().upload(std::vector<int>(1000));
  gate.open();
  EXPECT_EQ(out.read<int>(), counting(1000));
}

TEST_P(DeviceGraphs, ReplaysOnSeveralStreamsTakeTurns) {
  const Buffer out = device().allocate<int>(4);
  const Graph graph = device().graph().fill(out, 1);
  const Stream second = device().create_stream();
  const Gate gate(stream());
  stream().replay(graph);
  second.replay(graph.set_argument(0, 1, 2));
  EXPECT_FALSE(second.query());
  gate.open();
  EXPECT_THAT(out.read<int>(), Each(2));
}

TEST_P(DeviceGraphs, ThreadsMayChangeAndReplayOneGraph) {
  const Buffer value = device().allocate<int>(64);
  const Buffer out = device().allocate<int>(64);
  const Graph graph = unfused(device());
  relay(graph.fill(value, 0), out, value);
  std::vector<std::jthread> threads;
  threads.reserve(3);
  for (int thread = 1; thread <= 3; ++thread) {
    threads.emplace_back([&, thread] {
      const Stream own = device().create_stream();
      for (int i = 0; i < 10; ++i) own.replay(graph.set_argument(0, 1, 10 * i + thread));
    });
  }
  threads.clear();
  const std::vector<int> last = out.read<int>();
  EXPECT_THAT(last, Each(last[0]));
  EXPECT_GT(last[0], 90);
}

}  // namespace
}  // namespace gantry::conformance
