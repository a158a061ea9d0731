// The devices on which transcripts are taken.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "fixture.hpp"
#include "gantry/transcript.hpp"

namespace gantry::test {
namespace {

// Plans for the backend, forks, and has the child say what comes of listing its devices.
[[noreturn]] void list_in_a_child(const Runtime& runtime, const std::string& backend) {
  const std::vector<Transcript> transcripts = Transcript::start(runtime, backend);
  const pid_t child = fork();
  if (child == 0) {
    const std::string failure = failure_of([&] { runtime.list_devices(backend); });
    std::fprintf(stderr, "listed: %s", failure.c_str());
  } else {
    waitpid(child, nullptr, 0);
  }
  _exit(0);
}

TEST(StandIns, LeaveTheRealBackendToAForkedChild) {
  const Runtime runtime{Config().set_use_environment(false)};
  if (std::ranges::count(runtime.backends(), "vulkan", &BackendReport::name) == 0) {
    GTEST_SKIP() << "there is no Vulkan plugin";
  }
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // A new process has used no driver.
  EXPECT_EXIT(list_in_a_child(runtime, "vulkan"), testing::ExitedWithCode(0),
              testing::AllOf(HasSubstr("listed: "), Not(HasSubstr("forked"))));
}

}  // namespace
}  // namespace gantry::test
