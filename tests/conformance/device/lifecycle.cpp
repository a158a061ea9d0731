// What a device says of itself, and what becomes of it at a reset, at exit and in a fork.
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <thread>

#include "device/device_test.hpp"

namespace gantry::conformance {
namespace {

using testing::HasSubstr;

GANTRY_CONFORMANCE_SUITE(DeviceLifecycle, BackendTest);

std::ptrdiff_t thread_count() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

// Uses memory, a callback and a kernel if there can be one, and says whether the result is right.
bool computes(const Device& device, const Kernel& add) {
  constexpr int kCount = 100000;
  const Buffer buffer = device.upload(counting(kCount));
  int calls = 0;
  if (add) device.stream().launch(add, {.global = {kCount}}, buffer, 1);
  device.stream().call([&](const Error*) { ++calls; }).wait();
  return calls == 1 && buffer.read<int>() == counting(kCount, add ? 2 : 1);
}

TEST_P(DeviceLifecycle, ItsLimitsAgreeAndItIsListed) {
  const gantry_device_info& info = device().info();
  EXPECT_EQ(info.unusable_reason, nullptr);
  EXPECT_GE(info.compute_units, 1);
  EXPECT_GE(info.preferred_group_size, 1);
  EXPECT_LE(info.preferred_group_size, info.max_group_size);
  EXPECT_THAT(info.max_group_extent, testing::Each(testing::Ge(1)));
  EXPECT_GT(info.max_allocation, 0);
  EXPECT_LE(info.max_allocation, info.total_memory);
  for (const auto& [feature, name] : kFeatureNames) {
    EXPECT_EQ(
        device().describe(/*verbose=*/true).find(" " + std::string(name)) != std::string::npos,
        device().supports(feature))
        << name;
  }
  EXPECT_THAT(device().describe(), HasSubstr(device().name()));
  EXPECT_EQ(std::ranges::count_if(runtime().list_devices(backend()),
                                  [&](const DeviceInfo& listed) {
                                    return listed->id == info.id && listed->name == device().name();
                                  }),
            1);
}

TEST_P(DeviceLifecycle, AResetLeavesLiveObjectsWorking) {
  const Device own = Runtime().device(backend());
  const Kernel add = adding_kernel(own);
  const Buffer kept = own.upload(counting(10));
  ASSERT_TRUE(computes(own, add));
  own.reset();
  EXPECT_EQ(own.memory_statistics().held_buffers, 1);
  EXPECT_EQ(kept.read<int>(), counting(10));
  EXPECT_TRUE(computes(own, add));
}

TEST_P(DeviceLifecycle, AHundredRuntimesLeaveNoThread) {
  const auto use_a_runtime = [] {
    const Device own = Runtime().device(backend());
    own.create_stream().call([](const Error*) {}).fill(own.allocate<int>(1000), 1);
    own.stream().fill(own.allocate<int>(100000), 1);
  };
  use_a_runtime();  // A driver may start threads that it keeps.
  const std::ptrdiff_t before = thread_count();
  for (int i = 0; i < 100; ++i) use_a_runtime();
  // A thread that has been joined stays listed for a moment.
  for (int tries = 0; tries < 200 && thread_count() > before; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_LE(thread_count(), before);
}

// Made before any driver starts, so destroyed after each has shut down.
struct {
  Buffer buffer;
  Stream stream;
  Kernel kernel;
  Event event;
  Graph graph;
} globals;

[[noreturn]] void exit_with_work_queued(const std::string& backend) {
  const Device own = Runtime().device(backend);
  globals.buffer = own.allocate<int>(1 << 18);
  globals.stream = own.create_stream();
  globals.kernel = adding_kernel(own);
  for (int i = 0; i < 10; ++i) {
    globals.stream.fill(globals.buffer, i);
    if (globals.kernel)
      globals.stream.launch(globals.kernel, {.global = {1 << 18}}, globals.buffer, 1);
  }
  globals.graph = Graph(own, {.fuse = false});
  for (int i = 0; i < 10; ++i) globals.graph.fill(globals.buffer, i);
  globals.stream.replay(globals.graph);
  globals.event =
      globals.stream.call([](const Error*) { std::fputs("finished", stderr); }).record();
  std::exit(0);
}

TEST_P(DeviceLifecycle, ExitFinishesQueuedWorkAndSucceeds) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // That style starts the program again by its argv[0], which is no path if it was found on PATH.
  std::vector<std::string> arguments = testing::internal::GetArgvs();
  arguments.front() = std::filesystem::read_symlink("/proc/self/exe");
  testing::internal::SetInjectableArgvs(arguments);
  EXPECT_EXIT(exit_with_work_queued(backend()), testing::ExitedWithCode(0), "finished");
}

// Whether `use` gives the right answer or blames the fork.
template <typename Use>
bool works_or_explains(Use use) {
  try {
    return use();
  } catch (const Error& error) {
    return error.status() == GANTRY_ERROR_UNAVAILABLE &&
           std::string_view(error.what()).find("forked") != std::string_view::npos;
  }
}

TEST_P(DeviceLifecycle, AForkedChildGetsTheRightAnswerOrAClearError) {
  Device own = Runtime().device(backend());
  Kernel add = adding_kernel(own);
  ASSERT_TRUE(computes(own, add));
  Buffer filled = own.allocate<int>(1);
  Graph graph = own.graph().fill(filled, 1).prepare();
  const auto replays = [&](int value) {
    own.stream().replay(graph.set_argument(0, 1, value));
    return filled.read<int>()[0] == value;
  };
  ASSERT_TRUE(replays(2));
  const pid_t child = fork();
  ASSERT_NE(child, -1);
  if (child == 0) {
    alarm(60);
    const bool is_fine =
        works_or_explains([&] { return computes(own, add); }) &&
        works_or_explains([&] { return replays(3); }) &&
        works_or_explains([&] { return computes(Runtime().device(backend()), {}); });
    graph = {};
    filled = {};
    add = {};
    own = {};
    _exit(is_fine ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_TRUE(computes(own, add));
}

}  // namespace
}  // namespace gantry::conformance
