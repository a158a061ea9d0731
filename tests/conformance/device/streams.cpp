// Order, asynchrony, callbacks, events and threads.
#include <algorithm>
#include <chrono>
#include <thread>

#include "device/device_test.hpp"

namespace gantry::conformance {
namespace {

using testing::Each;
using testing::ElementsAre;

GANTRY_CONFORMANCE_SUITE(DeviceStreams, BackendTest);

TEST_P(DeviceStreams, TheDefaultIsOneStreamAndNewOnesAreOthers) {
  const Stream fresh = device().create_stream();
  EXPECT_EQ(device().stream(), device().stream());
  EXPECT_NE(fresh, device().stream());
  EXPECT_EQ(fresh.device(), device());
  EXPECT_TRUE(fresh.query());
}

TEST_P(DeviceStreams, EachStepSeesTheOneBefore) {
  constexpr int kSteps = 300;
  const Buffer buffer = device().allocate<int>(kSteps);
  stream().fill(buffer, 0).fill(buffer.view(0, 1), 9);
  for (int i = 1; i < kSteps; ++i) stream().copy(buffer.view(i, 1), buffer.view(i - 1, 1));
  EXPECT_THAT(buffer.read<int>(), Each(9));
}

TEST_P(DeviceStreams, CallsReturnWhileEarlierWorkIsUnfinished) {
  const Stream held = device().create_stream();
  const Buffer buffer = device().allocate<int>(1000);
  const Kernel add = adding_kernel(device());
  std::vector<int> input(1000);
  std::vector<int> output(1000, -1);
  const Gate gate(held);
  held.upload(buffer, input);
  if (add) held.launch(add, {.global = {1000}}, buffer, 5);
  const Event event = held.download(buffer, output).record();
  EXPECT_FALSE(held.query());
  EXPECT_FALSE(event.query());
  EXPECT_THAT(output, Each(-1));

  // Other streams, and copies outside any stream, go on meanwhile.
  const Buffer other = device().upload(counting(3));
  stream().fill(other.view(0, 1), 0).wait();
  EXPECT_THAT(other.read<int>(), ElementsAre(0, 2, 3));

  std::ranges::copy(counting(1000), input.begin());
  gate.open();
  event.wait();
  EXPECT_EQ(output, counting(1000, add ? 6 : 1));
}

TEST_P(DeviceStreams, WorkCompletesWithNoWait) {
  const Buffer buffer = device().allocate<int>(100000);
  std::vector<int> result(buffer.size());
  stream().fill(buffer, 3).download(buffer, result);
  while (!stream().query()) std::this_thread::yield();
  EXPECT_THAT(result, Each(3));
  const Event event = stream().fill(buffer, 4).record();
  while (!event.query()) std::this_thread::yield();
  EXPECT_TRUE(stream().query());
}

TEST_P(DeviceStreams, CallbacksRunInOrderOnAnotherThread) {
  const Buffer buffer = device().allocate<int>(1);
  const Buffer pinned = device().allocate<int>(1, GANTRY_MEMORY_PINNED);
  int& shared = *static_cast<int*>(pinned.host_address());
  std::vector<int> seen;
  stream().fill(buffer, 1);
  for (int i = 0; i < 20; ++i) {
    stream()
        .copy(pinned, buffer)
        .call([&, caller = std::this_thread::get_id()](const Error* failure) {
          EXPECT_EQ(failure, nullptr);
          EXPECT_NE(std::this_thread::get_id(), caller);
          seen.push_back(shared++);
        });
    stream().copy(buffer, pinned);
  }
  stream().wait();
  EXPECT_EQ(seen, counting(20));
}

TEST_P(DeviceStreams, ACallbackMayUseTheApiButNotWaitForItself) {
  const Stream own = device().create_stream();
  const Buffer buffer = device().allocate<int>(2);
  own.fill(buffer, 1).call([&](const Error*) {
    EXPECT_THAT(buffer.read<int>(), Each(1));
    own.copy(buffer, device().upload(counting(2)));
    EXPECT_ERROR(INVALID_ARGUMENT, "cannot wait for its own stream", own.wait());
  });
  own.wait();
  EXPECT_EQ(buffer.read<int>(), counting(2));
}

TEST_P(DeviceStreams, AFailureReachesLaterCallbacksAndTheNextWait) {
  const Stream own = device().create_stream();
  std::string told;
  own.call([](const Error*) { throw Error(GANTRY_ERROR_IO, "disk full"); });
  own.call([&](const Error* failure) { told = failure != nullptr ? failure->what() : "nothing"; });
  const Stream follower = device().create_stream();
  EXPECT_ERROR(IO, "disk full", follower.wait_for(own).wait());
  EXPECT_ERROR(IO, "disk full", own.wait());
  EXPECT_EQ(told, "disk full");
  EXPECT_NO_THROW(own.wait());
}

TEST_P(DeviceStreams, TimedEventsBracketTheWork) {
  using Clock = std::chrono::steady_clock;
  const Buffer buffer = device().allocate<int>(1 << 20);
  const Clock::time_point began = Clock::now();
  const Event start = stream().record_timed();
  const Event middle = stream().fill(buffer, 1).record_timed();
  const Event end = stream().fill(buffer, 2).record_timed();
  const double whole = end.seconds_since(start);
  EXPECT_GT(middle.seconds_since(start), 0);
  EXPECT_GT(whole, middle.seconds_since(start));
  EXPECT_LT(whole, std::chrono::duration<double>(Clock::now() - began).count() * 1.1);
  EXPECT_ERROR(INVALID_ARGUMENT, "recorded as timed", stream().record().seconds_since(start));
  EXPECT_ERROR(INVALID_ARGUMENT, "another device",
               Runtime().device(backend()).stream().record_timed().seconds_since(start));
}

TEST_P(DeviceStreams, OneWaitsForAnotherOnAnyDevice) {
  for (const Device& far : {device(), Runtime().device(backend())}) {
    const Stream producer = far.create_stream();
    const Stream consumer = device().create_stream();
    const Buffer made = far.upload(std::vector<int>(1000));
    const Buffer taken = device().allocate<int>(1000);
    const Gate gate(producer);
    consumer.wait_for(producer.fill(made, 8)).copy(taken, made);
    EXPECT_FALSE(consumer.query());
    gate.open();
    consumer.wait();
    EXPECT_THAT(taken.read<int>(), Each(8));
  }
}

TEST_P(DeviceStreams, TwoTakeTurns) {
  const std::array streams{device().create_stream(), device().create_stream()};
  const Buffer buffer = device().upload(counting(100));
  for (int i = 1; i < 100; ++i) {
    streams[i % 2].wait_for(streams[1 - i % 2]).copy(buffer.view(i, 1), buffer.view(i - 1, 1));
  }
  EXPECT_THAT(buffer.read<int>(), Each(1));
}

TEST_P(DeviceStreams, SynchronizeAndDroppingAStreamWaitForItsWork) {
  const Buffer buffer = device().allocate<int>(100000);
  std::vector<int> result(buffer.size());
  const Stream kept = device().create_stream();
  kept.fill(buffer, 1).download(buffer, result);
  device().synchronize();
  EXPECT_THAT(result, Each(1));
  device().create_stream().fill(buffer, 2).download(buffer, result);
  EXPECT_THAT(result, Each(2));
}

TEST_P(DeviceStreams, NewThreadsShareObjectsWithNoSetUp) {
  const Device own = Runtime().device(backend());
  const Kernel add = adding_kernel(own);
  const auto work = [&](int id, Buffer input) {
    // Half of them share the default stream.
    const Stream queue = id % 2 == 0 ? own.stream() : own.create_stream();
    for (int round = 0; round < 30; ++round) {
      const Buffer scratch =
          round % 2 == 0 ? queue.allocate(GANTRY_DTYPE_INT32, 500) : own.allocate<int>(500);
      std::vector<int> result(500);
      queue.copy(scratch, input);
      if (round == 29) input = {};  // The last thread to get here frees it, with work queued.
      if (add) queue.launch(add, {.global = {500}}, scratch, id);
      queue.download(scratch, result).wait();
      ASSERT_EQ(result, counting(500, add ? 1 + id : 1));
    }
  };
  std::vector<std::jthread> threads;
  threads.reserve(6);
  Buffer input = own.upload(counting(500));
  for (int id = 0; id < 6; ++id) threads.emplace_back(work, id, input);
  input = {};
}

TEST_P(DeviceStreams, AFunctionOfTheHostsRunsLikeAKernel) {
  const auto reverse_groups = [](const WorkGroup& group, int* x, LocalPointer<int> tile,
                                 float scale) {
    if (scale == 0) throw Error(GANTRY_ERROR_DEVICE, "no scale");
    std::reverse_copy(x + group.begin[0], x + group.end[0], tile.data);
    for (auto i = group.begin[0]; i < group.end[0]; ++i)
      x[i] = static_cast<int>(scale) * tile.data[i - group.begin[0]];
  };
  Kernel reverse;
  try {
    reverse = device().build_function("reverse", reverse_groups);
  } catch (const Error& error) {
    ASSERT_EQ(error.status(), GANTRY_ERROR_UNSUPPORTED);
    GTEST_SKIP() << error.what();
  }
  const Buffer x = device().upload(counting(7));
  const Range range{.global = {6}, .local = {3}, .offset = {1}};
  stream().launch(reverse, range, x, Local{12}, 10);
  EXPECT_THAT(x.read<int>(), ElementsAre(1, 40, 30, 20, 70, 60, 50));
  EXPECT_ERROR(INVALID_ARGUMENT, "kernel 'reverse': argument 1 reads its buffer as int32",
               stream().launch(reverse, range, device().allocate<float>(7), Local{12}, 1));
  EXPECT_ERROR(DEVICE, "no scale", stream().launch(reverse, range, x, Local{12}, 0).wait());
}

}  // namespace
}  // namespace gantry::conformance
