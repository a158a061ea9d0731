// Failures, reports and lifetimes, with work that is still running in the backend.
#include <algorithm>
#include <thread>

#include "fixture.hpp"

namespace gantry::test {
namespace {

const Range kOneItem{.global = {1}};

void fault(const mock::Launch&) { throw Error(GANTRY_ERROR_DEVICE, "bad address"); }

struct Faults : MockTest {
  Faults() { script.on_launch = fault; }

  Kernel k = kernel({kOut});
};

TEST_F(Faults, SurfaceAtTheNextWaitOnce) {
  stream.launch(k, kOneItem, floats);
  while (!stream.query()) std::this_thread::yield();
  EXPECT_ERROR(DEVICE, "bad address", stream.wait());
  EXPECT_NO_THROW(stream.wait());
}

TEST_F(Faults, ReachCallbacksReadersEventsAndOtherStreams) {
  const Event before = stream.record();
  before.wait();
  std::string told;
  const Event after = stream.launch(k, kOneItem, floats).record();
  stream.call(
      [&](const Error* failure) { told = failure != nullptr ? failure->what() : "nothing"; });
  const Stream other = runtime.device("mock:device=1").create_stream();
  EXPECT_ERROR(DEVICE, "bad address", other.wait_for(after).wait());
  EXPECT_ERROR(DEVICE, "bad address", floats.read<float>());
  EXPECT_ERROR(DEVICE, "bad address", device.synchronize());
  EXPECT_EQ(told, "bad address");
  EXPECT_ERROR(DEVICE, "bad address", after.wait());
  EXPECT_ERROR(DEVICE, "bad address", other.wait_for(after).wait());
  EXPECT_NO_THROW(before.wait());
  EXPECT_NO_THROW(stream.wait());
}

TEST_F(Faults, AreForgottenByAReset) {
  stream.launch(k, kOneItem, floats);
  device.reset();
  EXPECT_NO_THROW(stream.wait());
}

// k(n) reports at site n - 1, with the values n and -n, unless n is zero.
struct Reports : MockTest {
  Reports() {
    script.on_launch = [](const mock::Launch& seen) {
      auto* words = reinterpret_cast<std::int64_t*>(seen.arguments.at(1).memory);
      EXPECT_EQ(words[1] * 8, seen.arguments[1].size);
      if (const int n = value_of<int>(seen.arguments[0]); n != 0) {
        std::ranges::copy(std::array{n - 1, n, -n},
                          words + 2 + std::exchange(words[0], words[0] + 3));
      }
    };
  }

  Kernel reporting(const char* message) {
    const gantry_report_site site{sizeof site, 2, message, {"k.cl", 9, 2}};
    const std::array sites{&site, &site};
    info.report_site_count = sites.size();
    info.report_sites = sites.data();
    return kernel({kCount, hidden(GANTRY_HIDDEN_REPORT)});
  }
};

TEST_F(Reports, TheFirstFailsTheNextWait) {
  const Kernel k = reporting("index {} of {}!");
  EXPECT_NO_THROW(stream.launch(k, kOneItem, 0).wait());
  stream.launch(k, kOneItem, 0).launch(k, kOneItem, 2).launch(k, kOneItem, 1);
  EXPECT_ERROR(DEVICE, "k.cl:9:2: kernel 'k': index 2 of -2!", stream.wait());
  EXPECT_NO_THROW(stream.launch(k, kOneItem, 0).wait());
  EXPECT_EQ(device.memory_statistics(GANTRY_MEMORY_PINNED).used_buffers, 0);
}

TEST_F(Reports, BelongToTheirKernelEvenOnceItIsDropped) {
  stream.launch(reporting("first"), kOneItem, 0).launch(reporting("second"), kOneItem, 1);
  EXPECT_ERROR(DEVICE, "second", stream.wait());
}

TEST_F(Reports, ReachEventsAndCallbacksBehindHeldWork) {
  const Gate gate(stream);
  bool was_told = false;
  const Event event = stream.launch(reporting("cut short"), kOneItem, 1).record();
  stream.call([&](const Error* failure) { was_told = failure != nullptr; });
  gate.open();
  EXPECT_ERROR(DEVICE, "cut short", event.wait());
  EXPECT_ERROR(DEVICE, "cut short", stream.wait());
  EXPECT_TRUE(was_told);
}

TEST_F(Reports, AnUnknownSiteIsStillAFailure) {
  EXPECT_ERROR(DEVICE, "report buffer was overwritten",
               stream.launch(reporting(""), kOneItem, 3).wait());
}

using Lifetimes = MockTest;

TEST_F(Lifetimes, ObjectsMayBeDroppedInAnyOrderWhileWorkRuns) {
  declare({kOut});
  std::atomic<int> runs = 0;
  script.on_launch = [&](const mock::Launch&) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    ++runs;
  };
  const int others = control.live.total();
  std::array order{0, 1, 2, 3, 4, 5};
  int rounds = 0;
  do {
    std::array<std::shared_ptr<void>, 6> objects;
    {
      const Runtime own(mock_config());
      const Device gpu = own.device();
      const Kernel k = gpu.build("", {.language = "mock"}).kernel("k");
      const Buffer buffer = gpu.allocate<float>(1);
      const Stream queue = rounds % 2 == 0 ? gpu.stream() : gpu.create_stream();
      const Event event = queue.launch(k, kOneItem, buffer).record();
      objects = {std::make_shared<Runtime>(own),  std::make_shared<Device>(gpu),
                 std::make_shared<Kernel>(k),     std::make_shared<Buffer>(buffer),
                 std::make_shared<Stream>(queue), std::make_shared<Event>(event)};
    }
    for (const int which : order) objects[which].reset();
    ASSERT_EQ(runs, ++rounds);
    ASSERT_EQ(control.live.total(), others);
  } while (std::ranges::next_permutation(order).found);
}

TEST_F(Lifetimes, ADroppedKernelIsUnloadedOnceItsWorkIsSeenToEnd) {
  const Gate gate;
  hold_launches(gate);
  stream.launch(kernel({}), kOneItem);
  EXPECT_EQ(control.live.kernels, 1);
  gate.open();
  stream.wait();
  EXPECT_EQ(control.live.kernels, 0);
}

TEST_F(Lifetimes, ACallbackMayDropTheLastReferences) {
  const int others = control.live.total();
  const Gate gate;
  {
    const Device gpu = Runtime(mock_config()).device();
    const Stream queue = gpu.create_stream();
    queue.call(
        [queue, buffer = gpu.allocate<float>(1), pass = gate.waiter()](const Error*) { pass(); });
  }
  gate.open();
  while (control.live.total() != others) std::this_thread::yield();
  EXPECT_EQ(control.live.devices, 1);
}

TEST_F(Lifetimes, AnEventIsReachedWhileLaterWorkIsAwaited) {
  const Kernel k = kernel({});
  const Event event = stream.launch(k, kOneItem).record();
  const Gate gate;
  hold_launches(gate);
  stream.launch(k, kOneItem).call([](const Error*) {});
  event.wait();
  EXPECT_FALSE(stream.query());
}

TEST_F(Lifetimes, AStreamThatIsNeverAwaitedStaysBounded) {
  std::atomic<int> runs = 0;
  script.on_launch = [&](const mock::Launch&) { ++runs; };
  const Kernel k = kernel({});
  int most_behind = 0;
  for (int queued = 1; queued <= 50000; ++queued) {
    stream.launch(k, kOneItem);
    if (queued % 100 == 0) stream.launch(kernel({}), kOneItem).record();
    most_behind = std::max(most_behind, queued + queued / 100 - runs);
  }
  EXPECT_LE(most_behind, 5 * 4096);
  EXPECT_LE(control.live.marks, 250);
  EXPECT_LE(control.live.kernels, 500);
  stream.wait();
}

using Pooling = MockTest;

TEST_F(Pooling, MemoryInUseOnTwoStreamsWaitsForBoth) {
  const Kernel k = kernel({kIn});
  const Stream other = device.create_stream();
  const Gate gate;
  hold_launches(gate);
  void* const memory = floats.native<void*>("memory").handle;
  stream.fill(floats, 0).wait();
  other.launch(k, kOneItem, std::exchange(floats, {}));
  EXPECT_NE(stream.allocate(GANTRY_DTYPE_FLOAT32, 64).native<void*>("memory").handle, memory);
  device.collect();
  EXPECT_EQ(control.live.allocations, 1);
  gate.open();
  other.wait();
  EXPECT_EQ(device.allocate<float>(64).native<void*>("memory").handle, memory);
}

TEST_F(Pooling, ExhaustionFreesTheCacheThenFailsThenRecovers) {
  floats = {};
  device.set_cache_limit(mock::kTotalMemory);
  constexpr std::uint64_t kThird = mock::kTotalMemory / 3;
  for (const std::uint64_t size : {kThird / 2, kThird / 3, kThird / 4}) device.allocate_bytes(size);
  // Rounded up, three of these would not fit.
  std::vector<Buffer> buffers{device.allocate_bytes(kThird - (4 << 20)),
                              device.allocate_bytes(kThird),
                              device.allocate_bytes(kThird - (8 << 20))};
  EXPECT_EQ(control.live.allocations, 3);
  EXPECT_ERROR(OUT_OF_MEMORY, "of device memory on mock device 0 (Mock GPU): it has 256",
               device.allocate_bytes(kThird));
  stream.fill(buffers.back().view(0, 1), 0);
  buffers.pop_back();
  EXPECT_EQ(device.allocate_bytes(kThird / 2).bytes(), kThird / 2);
}

TEST_F(Pooling, ThreadsThatExhaustMemoryGetErrors) {
  std::atomic<std::uint64_t> granted = 0;
  std::array<std::vector<Buffer>, 4> kept;
  {
    std::vector<std::jthread> threads;
    threads.reserve(kept.size());
    for (std::vector<Buffer>& own : kept) {
      threads.emplace_back([&] {
        EXPECT_ERROR(OUT_OF_MEMORY, "cannot allocate",
                     for (;;) granted += own.emplace_back(device.allocate_bytes(8 << 20)).bytes());
      });
    }
  }
  EXPECT_EQ(granted, mock::kTotalMemory - (8 << 20));  // `floats` takes a little.
  kept = {};
  EXPECT_EQ(device.allocate_bytes(mock::kMaxAllocation).bytes(), mock::kMaxAllocation);
}

TEST_F(Pooling, FollowsTheConfig) {
  const Device own =
      Runtime(mock_config().set_yaml("memory: {step_size: 3000, cache_limit: 50%}")).device();
  EXPECT_EQ(own.cache_limit(), mock::kTotalMemory / 2);
  const Buffer buffer = own.allocate_bytes(3001);
  EXPECT_EQ(own.memory_statistics().used_bytes, 6000);
}

}  // namespace
}  // namespace gantry::test
