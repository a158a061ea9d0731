// How the CPU backend spreads work over threads.
#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <latch>
#include <thread>

#include "common/expect_error.hpp"
#include "common/gate.hpp"
#include "gantry/gantry.hpp"

namespace gantry::cpu {
namespace {

class CpuThreads : public testing::TestWithParam<int> {
 protected:
  Device device = Runtime{}.device("cpu:threads=" + std::to_string(GetParam()));
};

INSTANTIATE_TEST_SUITE_P(, CpuThreads, testing::Values(1, 2, 5));

// Each group waits for all the others, so this ends only if that many threads run at once.
TEST_P(CpuThreads, AllOfThemWorkWhetherOrNotAnyoneWaits) {
  EXPECT_EQ(device.info().compute_units, GetParam());
  for (const bool host_waits : {true, false}) {
    std::latch everyone{GetParam()};
    const Kernel meet =
        device.build_function("meet", [&](const WorkGroup&) { everyone.arrive_and_wait(); });
    device.stream().launch(meet, {.global = {GetParam()}, .local = {1}});
    if (!host_waits) everyone.wait();
    device.stream().wait();
  }
}

TEST_P(CpuThreads, NoMoreOfThemWorkHoweverManyWait) {
  std::atomic<int> inside = 0;
  std::atomic<bool> too_many = false;
  const Kernel linger = device.build_function("linger", [&](const WorkGroup&) {
    if (++inside > GetParam()) too_many = true;
    std::this_thread::sleep_for(std::chrono::microseconds{200});
    --inside;
  });
  std::vector<std::jthread> hosts;
  hosts.reserve(6);
  for (int i = 0; i < 6; ++i) {
    hosts.emplace_back(
        [&] { device.create_stream().launch(linger, {.global = {20}, .local = {1}}).wait(); });
  }
  hosts.clear();
  EXPECT_FALSE(too_many);
}

TEST_P(CpuThreads, EachWorkItemRunsOnceInLongQueuesOfMixedLaunches) {
  const Kernel count =
      device.build("kernel void count(global int* x) { x[get_global_id(0)]++; }").kernel("count");
  constexpr int kLaunches = 10000;
  constexpr int kLargeEvery = 100;
  constexpr int kLarge = 100003;
  const Buffer x = device.upload(std::vector<int>(kLarge));
  for (int i = 0; i < kLaunches; ++i) {
    device.stream().launch(count, {.global = {i % kLargeEvery == 0 ? kLarge : 7}}, x);
  }
  std::vector<int> expected(kLarge, kLaunches / kLargeEvery);
  std::fill_n(expected.begin(), 7, kLaunches);
  EXPECT_EQ(x.read<int>(), expected);
}

// A fill of a few bytes is always brief.
TEST_P(CpuThreads, BriefTasksPassAnotherStreamsLongOneWhoeverWaits) {
  if (GetParam() == 1) GTEST_SKIP() << "the long task has the only thread";
  const Buffer x = device.allocate<int>(1);
  for (int round = 0; round < 4; ++round) {
    const Stream slow = device.create_stream();
    const Stream quick = device.create_stream();
    std::latch has_begun{1};
    std::jthread waiter;
    const test::Gate gate;
    const Kernel linger = device.build_function("linger", [&](const WorkGroup&) {
      has_begun.count_down();
      gate.waiter()();
    });
    const auto begin = [&] { slow.launch(linger, {.global = {1}}); };
    if (round % 2 == 0) {
      begin();
    } else {
      waiter = std::jthread([&] {
        begin();
        slow.wait();
      });
    }
    has_begun.wait();

    quick.fill(x, -1).fill(x, round);
    if (round >= 2) quick.wait();
    while (!quick.query()) std::this_thread::yield();
    EXPECT_THAT(x.read<int>(), testing::ElementsAre(round));
    EXPECT_FALSE(slow.query());
    gate.open();
    slow.wait();
  }
}

TEST_P(CpuThreads, StreamsThatNobodyWaitsForRunAtOnce) {
  std::latch everyone{GetParam()};
  const Kernel meet =
      device.build_function("meet", [&](const WorkGroup&) { everyone.arrive_and_wait(); });
  std::vector<Stream> streams(GetParam());
  for (Stream& stream : streams) stream = device.create_stream();
  for (const Stream& stream : streams) stream.launch(meet, {.global = {1}});
  everyone.wait();
  for (const Stream& stream : streams) EXPECT_NO_THROW(stream.wait());
}

TEST_P(CpuThreads, ABriefTaskThatFailsIsReportedOnceAndLaterOnesStillRun) {
  int runs = 0;
  const Kernel step = device.build_function("step", [&](const WorkGroup&, int fails) {
    ++runs;
    if (fails != 0) throw Error(GANTRY_ERROR_DEVICE, "as asked");
  });
  const Stream stream = device.stream();
  const Range one{.global = {1}};
  constexpr int kRunsToProveBrief = 100;
  for (int i = 0; i < kRunsToProveBrief; ++i) stream.launch(step, one, 0).wait();

  const Event before = stream.launch(step, one, 0).record();
  const Event after = stream.launch(step, one, 1).record();
  stream.launch(step, one, 0);
  EXPECT_NO_THROW(before.wait());
  EXPECT_ERROR(DEVICE, "kernel 'step' failed: as asked", after.wait());
  EXPECT_ERROR(DEVICE, "kernel 'step' failed: as asked", stream.wait());
  EXPECT_NO_THROW(stream.launch(step, one, 0).wait());
  EXPECT_EQ(runs, kRunsToProveBrief + 4);
}

TEST_P(CpuThreads, AChildForkedWhileAnotherThreadIsBusyGetsTheRightAnswer) {
  const Kernel copy = device
                          .build(
                              "kernel void copy(global int* to, global const int* from) {"
                              "  to[get_global_id(0)] = from[get_global_id(0)]; }")
                          .kernel("copy");
  const Buffer shared = device.upload(std::array{7});
  const auto computes = [&] {
    const Buffer own = device.allocate<int>(1);
    device.stream().launch(copy, {.global = {1}}, own, shared).record();
    return shared.read<int>()[0] == 7 && own.read<int>()[0] == 7;
  };
  // The calls are short, so that a fork is likely to come while one of them has a lock.
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      computes();
      for (int i = 0; i < 20; ++i) device.allocate(GANTRY_DTYPE_INT32, 1);
    }
  });
  ASSERT_TRUE(computes());
  for (int i = 0; i < 200; ++i) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(10);
      _exit(computes() ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    ASSERT_EQ(status, 0) << "child " << i;
  }
}

}  // namespace
}  // namespace gantry::cpu
