// Kernels that would overflow a stack, callers that have little of one, and a fork during a
// compile.
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <functional>
#include <thread>

#include "common/scratch.hpp"
#include "conformance/harness.hpp"

namespace gantry::conformance {
namespace {

using test::failure_of;
using testing::AllOf;
using testing::HasSubstr;

GANTRY_CONFORMANCE_SUITE(SmallStack, BackendTest);

void on_small_stack(std::function<void()> body) {
  constexpr std::size_t kBytes = std::size_t{128} << 10;  // What musl gives a thread.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kBytes);
  const auto run = [](void* argument) -> void* {
    EXPECT_NO_THROW((*static_cast<std::function<void()>*>(argument))());
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &body), 0);
  pthread_attr_destroy(&attributes);
  pthread_join(thread, nullptr);
}

// Runs `body` in groups of `items`, on a buffer of ones, and gives the first element.
int result_of(const Device& device, const std::string& body, std::uint32_t items = 1) {
  const Buffer x = device.upload(std::vector(items, 1));
  const std::string source = fmt::format("kernel void k(global int* x) {{\n{} }}", body);
  device.stream()
      .launch(device.build(source, {}, "k.cl").kernel("k"), {{items}, {items}}, x)
      .wait();
  return x.read<int>()[0];
}

std::string with_array(const char* space, int count) {
  return fmt::format(
      "{} int big[{}]; int i = get_local_id(0); big[x[i]] = 5; barrier(CLK_LOCAL_MEM_FENCE);"
      "x[i] = big[x[0] * x[i]];",
      space, count);
}

TEST_P(SmallStack, AHugeArrayIsAnErrorAndALargeOneWorks) {
  on_small_stack([&] {
    EXPECT_THAT(failure_of([&] { result_of(device(), with_array("private", 15'000'000)); }),
                AllOf(HasSubstr("k.cl:2"), HasSubstr("'big'"), HasSubstr("private memory")));
    EXPECT_THAT(failure_of([&] { result_of(device(), with_array("local", 15'000'000)); }),
                HasSubstr("local memory"));
    EXPECT_THAT(failure_of([&] { result_of(device(), with_array("private", 2'000'000'000)); }),
                HasSubstr("k.cl:2"));
    // It is the group that takes too much.
    EXPECT_THAT(failure_of([&] { result_of(device(), with_array("private", 4'000'000), 256); }),
                HasSubstr("private memory"));
    const int large = device().backend() == "vulkan" ? 2'000 : 10'000;
    EXPECT_EQ(result_of(device(), with_array("private", large)), 5);
  });
}

// Only the last of them is taken.
std::string else_ifs(int levels) {
  std::string body;
  for (int level = levels; level > 0; --level) {
    body += fmt::format("if (*x == {0}) atomic_add(x, {0}); else ", level);
  }
  return body + ";";
}

TEST_P(SmallStack, ADeeplyNestedKernelIsRightOrRefused) {
  on_small_stack([&] {
    EXPECT_EQ(result_of(device(), else_ifs(70)), 2);
    try {
      EXPECT_EQ(result_of(device(), else_ifs(200)), 2);
    } catch (const Error& error) {
      // A driver may have a lower limit than Gantry's.
      EXPECT_NE(device().backend(), "cpu");
      EXPECT_THAT(error.what(), HasSubstr("nest"));
    }
  });
}

TEST(Forks, AChildCompilesThoughAnotherThreadWasCompiling) {
  const Device device = Runtime().device("cpu");
  const auto compiles = [&](int n) {
    return result_of(device, fmt::format("*x += {};", n)) == n + 1;
  };
  std::atomic<bool> is_done = false;
  std::thread other([&] {
    for (int n = 0; !is_done; ++n) EXPECT_TRUE(compiles(n));
  });
  for (int round = 0; round < 20; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(compiles(-2 - round) ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }
  is_done = true;
  other.join();
}

}  // namespace
}  // namespace gantry::conformance
