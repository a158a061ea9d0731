// What the host may be doing while a plugin compiles.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cfenv>
#include <chrono>
#include <future>
#include <thread>

#include "fixture.hpp"

namespace gantry::test {
namespace {

using CompilerCalls = MockTest;

int status_of_a_child() {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

TEST_F(CompilerCalls, AForkThatWaitsForFusionLetsItCompile) {
  declare({kOut});
  std::future<int> status;
  script.on_fuse = [&](const gantry_fusion_request& request, const gantry_fusion_sink& sink) {
    status = std::async(std::launch::async, status_of_a_child);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));  // Until the fork is waiting.
    const gantry_argument_origin origin{0, 0};
    const std::array<std::uint32_t, 2> steps{0, 1};
    const gantry_fused_launch fused{
        sizeof fused, {"fused ", 6}, script.manifest, request.steps[0]->range, 1, &origin, 2,
        steps.data()};
    sink.launch(sink.context, &fused);
  };
  const Device fusing = Runtime(mock_config()).device();
  const Kernel k = fusing.build("", {.language = "mock"}).kernel("k");
  const Buffer out = fusing.allocate<float>(1);

  constexpr unsigned kSecondsBeforeHang = 60;
  alarm(kSecondsBeforeHang);
  fusing.stream().replay(fusing.graph().launch(k, {{1}}, out).launch(k, {{1}}, out)).wait();
  EXPECT_EQ(status.get(), 0);
  alarm(0);
  ASSERT_EQ(launches.size(), 1);
  EXPECT_THAT(launches[0].code, testing::StartsWith("fused"));
}

TEST_F(CompilerCalls, DoNotInheritTheHostsRounding) {
  int rounding = -1;
  script.on_compile = [&](const gantry_facts&) { rounding = std::fegetround(); };
  const Kernel k = kernel({kOut});
  std::fesetround(FE_UPWARD);
  k.max_group_size();
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(rounding, FE_TONEAREST);
}

}  // namespace
}  // namespace gantry::test
