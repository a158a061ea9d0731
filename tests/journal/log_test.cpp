// What reaches the host's logger, at which level, and for how long Gantry keeps it.
#include <functional>
#include <memory>
#include <utility>

#include "fixture.hpp"

namespace gantry::test {
namespace {

using testing::Each;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

using Logs = JournalTest;

void add_once(const Config& config, const std::string& source = kAdd) {
  const Device device = Runtime(config).device();
  const Kernel add = device.build(source, {}, "add.cl").kernel("add");
  device.stream().launch(add, {.global = {4}}, device.allocate<int>(4), 1).wait();
}

TEST_F(Logs, TellOfPluginsNotesAndTheChoice) {
  folder.write("broken.so", "not a library");
  Config wanted = config().set_plugin_dirs({"default", folder.path()});
  Runtime(wanted.set_yaml("{backend: [absent, cpu, later], backends: {cpy: {}}}")).device();
  EXPECT_THAT(lines, has_line("debug: loaded plugin 'cpu' .*/gantry-cpu.so"));
  EXPECT_THAT(lines, has_line("warning: refused the plugin .*/broken.so: .+"));
  EXPECT_THAT(lines, has_line("warning: .*options of backend 'cpy' are unused.*"));
  EXPECT_THAT(lines, has_line("warning: passed over absent: not installed.*"));
  EXPECT_THAT(lines, has_line("info: opened cpu device 0 .*"));
}

TEST_F(Logs, ADeviceThatMerelyComesSecondIsNoWarning) {
  Runtime(mock_config()).device();
  EXPECT_THAT(lines, has_line("debug: passed over mock device 1 .*: mock device 0 comes first"));
  EXPECT_THAT(lines, Each(Not(StartsWith("warning"))));
}

TEST_F(Logs, TellACacheMissFromAHit) {
  const std::string cache = "cache: {dir: " + folder.path("cache") + "}";
  add_once(config().set_yaml(cache));
  EXPECT_THAT(lines, has_line("info: translate add.cl .* ms.: it was not in the disk cache"));
  EXPECT_THAT(lines, has_line("info: compile add .*cpu device 0.*it was not in the disk cache"));
  lines.clear();
  add_once(config().set_yaml(cache));
  EXPECT_THAT(lines, has_line("debug: load add.cl .*from the disk cache"));
  EXPECT_THAT(lines, has_line("debug: load add .*from the disk cache.*"));
  EXPECT_THAT(lines, Not(has_line(".*(compile|translate) .*")));
}

TEST_F(Logs, WarnOfASourceAndOfACacheThatCannotBeWrittenButPrintNothing) {
  const std::string cache = "cache: {dir: " + folder.write("file", "") + "/cache}";
  const std::string source = std::string("#warning {} %s\n") + kAdd;
  testing::internal::CaptureStderr();
  add_once(Config().set_backend("absent,cpu").set_yaml(cache), source);
  add_once(config(GANTRY_LOG_WARNING).set_yaml(cache), source);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_THAT(lines, has_line("warning: add.cl:1:.*[{][}] %s.*"));
  EXPECT_THAT(lines, has_line("warning: cannot write to the disk cache in .*/file/cache.*"));
  EXPECT_THAT(lines, Each(StartsWith("warning")));
}

TEST_F(Logs, TellOfAFailureThatNobodyWaitedFor) {
  const Device device = Runtime(config(GANTRY_LOG_ERROR)).device();
  const auto fail = [](const Error*) { throw Error(GANTRY_ERROR_IO, "disk full"); };
  EXPECT_ERROR(IO, "disk full", device.create_stream().call(fail).wait());
  EXPECT_THAT(lines, IsEmpty());
  device.create_stream().call(fail);
  EXPECT_THAT(lines, has_line("error: cpu device 0 .*stream was dropped.*disk full"));
}

TEST_F(Logs, WarnOfAMissingLibraryButNotOfAVersionThatDoesNotApply) {
  const Runtime runtime(mock_config().set_yaml("ops: {twice: mock}"));
  const Device device = runtime.device();
  for (const gantry_dtype dtype : {GANTRY_DTYPE_FLOAT16, GANTRY_DTYPE_INT8, GANTRY_DTYPE_FLOAT32}) {
    const Buffer out = device.allocate(dtype, 1);
    failure_of([&] { device.stream().run("twice", {out, device.allocate(dtype, 1)}); });
  }
  EXPECT_THAT(lines, has_line("warning: mock device 0 .*'twice' is passed over: .*not installed"));
  EXPECT_THAT(lines, has_line("debug: .*'twice' is passed over: only float32"));
  EXPECT_THAT(lines, has_line("debug: .*version 'mock' of operation 'twice' serves"));
}

TEST_F(Logs, TellOfDroppedPrintfOutput) {
  const Device device = Runtime(config(GANTRY_LOG_WARNING)).device();
  auto discard = [](std::string_view) {};
  device.redirect_printf(&discard);
  const Program flood = device.build(R"(kernel void flood(void) { printf("."); })");
  device.stream().launch(flood.kernel("flood"), {.global = {200'000}}).wait();
  EXPECT_THAT(lines, has_line("warning: cpu device 0 .*printf output was dropped.*"));
}

// Each message is written under the very lock that the logger's own call then needs.
TEST_F(Logs, TheLoggerMayUseGantry) {
  std::function<void()> again;
  const auto use_gantry = [&](auto, auto) {
    if (again) std::exchange(again, nullptr)();
  };
  const Runtime runtime(config().set_log(GANTRY_LOG_DEBUG, use_gantry));
  const auto repeat_in_logger = [&](const std::function<void()>& call) {
    again = call;
    call();
    EXPECT_FALSE(again);
  };
  repeat_in_logger([&] { EXPECT_TRUE(runtime.is_usable("cpu")); });
  repeat_in_logger([&] { runtime.device("cpu:threads=1"); });

  const Device device = runtime.device();
  const Buffer x = device.upload(std::vector{0});
  const Kernel add = device.build(kAdd).kernel("add");
  repeat_in_logger([&] { device.stream().launch(add, {.global = {1}}, x, 1).wait(); });
  Graph graph(device);
  graph.launch(device.build(kAdd, {}, "other.cl").kernel("add"), {.global = {1}}, x, 10);
  repeat_in_logger([&] { device.stream().replay(graph).wait(); });
  EXPECT_EQ(x.read<int>(), std::vector{22});
}

TEST_F(Logs, BelongToOneRuntime) {
  const Runtime logged(config());
  lines.clear();
  config().validate();
  add_once(Config().set_backend("cpu"));
  EXPECT_THAT(lines, IsEmpty());
}

TEST_F(Logs, TheLoggerIsKeptUntilItsLastUserHasGone) {
  auto token = std::make_shared<int>();
  const std::weak_ptr<int> watched = token;
  const auto receiver = [&] { return [kept = std::move(token)](auto, auto) {}; };
  Device device = Runtime(config().set_log(GANTRY_LOG_INFO, receiver())).device();
  EXPECT_FALSE(watched.expired());
  device = {};
  EXPECT_TRUE(watched.expired());
}

TEST_F(Logs, TheCApiRefusesALoggerWithNoFunctionAndTakesNone) {
  int releases = 0;
  const gantry_release count{[](void* counter) { ++*static_cast<int*>(counter); }, &releases};
  const Config owner = config();
  auto* handle = const_cast<gantry_config*>(owner.handle());
  const gantry_logger empty{.struct_size = sizeof empty};
  EXPECT_ERROR(INVALID_ARGUMENT, "logger", check(gantry_config_set_log(handle, &empty, count)));
  EXPECT_EQ(releases, 0);
  check(gantry_config_set_log(handle, nullptr, count));
  EXPECT_EQ(releases, 1);
  Runtime(owner).device();
  EXPECT_THAT(lines, IsEmpty());
}

}  // namespace
}  // namespace gantry::test
