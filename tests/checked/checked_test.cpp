// Checked mode, on every backend.
#include <gmock/gmock.h>

#include <map>

#include "common/expect_error.hpp"
#include "common/install_tree.hpp"
#include "common/scratch.hpp"
#include "conformance/harness.hpp"

namespace gantry::checked_test {
namespace {

using testing::Each;

const Runtime& checked_runtime() {
  static const Runtime runtime(Config().set_yaml("checked: true"));
  return runtime;
}

std::string strays_path() { return test::install_tree() / "share/gantry/checked/strays.cl"; }

class CheckedTest : public conformance::BackendTest {
 protected:
  void SetUp() override {
    BackendTest::SetUp();
    if (IsSkipped()) return;
    static std::map<std::string, Program> programs;
    checked = checked_runtime().device(backend());
    if (!programs[backend()]) programs[backend()] = checked.build_file(strays_path());
    strays = programs[backend()];
    memory = checked.upload(std::vector(64, 0));
  }

  // The two buffers are views of 8 elements, with others before, between and after them.
  void run(const std::string& name, std::int64_t at) const {
    checked.stream()
        .launch(strays.kernel(name), {.global = {8}, .local = {8}}, memory.view(16, 8),
                memory.view(40, 8), at)
        .wait();
  }

  Device checked;
  Program strays;
  Buffer memory;
};

GANTRY_CONFORMANCE_SUITE(Checked, CheckedTest);

TEST_P(Checked, StopsAStrayStoreAndNamesEverything) {
  EXPECT_ERROR(DEVICE, "strays.cl:7:", run("store", 8));
  EXPECT_ERROR(DEVICE, "'store'", run("store", 8));
  for (const std::int64_t at : {8L, -1L, 24L, 1L << 32, -(1L << 40)}) {
    EXPECT_ERROR(DEVICE,
                 "work-item (5, 0, 0) writes 'out' out of bounds, at index " + std::to_string(at) +
                     " of 8 elements",
                 run("store", at));
  }
  EXPECT_THAT(memory.read<int>(), Each(0));
  run("store", 7);
  EXPECT_EQ(memory.read<int>()[23], 1);
}

TEST_P(Checked, StopsLoadsAndAtomics) {
  EXPECT_ERROR(DEVICE, "reads 'in' out of bounds, at index 100000000000 of 8",
               run("load", 100'000'000'000));
  run("wide_load", 4);
  EXPECT_ERROR(DEVICE, "reads 'in' out of bounds, at index 8 of 8", run("wide_load", 5));
  EXPECT_ERROR(DEVICE, "updates 'other' out of bounds, at index -2 of 8", run("atomic", -2));
}

TEST_P(Checked, FollowsPointersThroughChoicesAndLoops) {
  run("either", 7);
  EXPECT_ERROR(DEVICE, "writes 'other' out of bounds, at index 9 of 8", run("either", 9));
  run("search", 1);
  EXPECT_ERROR(DEVICE, "reads 'in' out of bounds, at index 8 of 8", run("search", 2));
}

TEST_P(Checked, EndsLoopsThatAStrayLoadWouldKeepGoing) {
  checked.stream().fill(memory.view(43, 1), 7);
  for (const auto& [name, result] :
       {std::pair{"search_together", 4}, std::pair{"search_in_step", 3}}) {
    run(name, 7);
    EXPECT_EQ(memory.read<int>()[16], result) << name;
    EXPECT_ERROR(DEVICE, "reads 'in' out of bounds, at index 8 of 8", run(name, 9));
  }
  run("count_digits", 3);
  EXPECT_EQ(memory.read<int>()[16], 3);
  EXPECT_ERROR(DEVICE, "reads 'in' out of bounds, at index 9 of 8", run("count_digits", 9));
}

TEST_P(Checked, CoversLocalPrivateAndConstantArrays) {
  run("in_local", 7);
  EXPECT_ERROR(DEVICE, "reads 'tile' out of bounds, at index 8 of 8", run("in_local", 8));
  run("in_private", 7);
  EXPECT_ERROR(DEVICE, "writes 'own' out of bounds, at index 1000000 of 8",
               run("in_private", 1'000'000));
  run("in_table", 3);
  EXPECT_ERROR(DEVICE, "reads 'kPrimes' out of bounds, at index 4 of 4", run("in_table", 4));
  const auto with_scratch = [&](std::int64_t at) {
    checked.stream()
        .launch(strays.kernel("in_local_argument"), {.global = {8}, .local = {8}}, memory,
                Local{12}, at)
        .wait();
  };
  with_scratch(2);
  EXPECT_ERROR(DEVICE, "writes 'scratch' out of bounds, at index 3 of 3", with_scratch(3));
}

TEST_P(Checked, CatchesMisalignmentOverflowAndNull) {
  EXPECT_ERROR(DEVICE, "at an address that is 2 more than a multiple of 4", run("misaligned", 6));
  EXPECT_ERROR(DEVICE, "at index -2147483648 of 8", run("overflowing", 32768));
  EXPECT_ERROR(
      DEVICE, "reads 'in' out of bounds, at index 0 of 0",
      checked.stream().launch(strays.kernel("load"), {.global = {8}}, memory, nullptr, 0).wait());
  EXPECT_THAT(memory.view(1, 63).read<int>(), Each(0));
}

TEST_P(Checked, AppliesToGraphsAndLeavesPrintingAlone) {
  std::string printed;
  auto receive = [&](std::string_view text) { printed += text; };
  checked.redirect_printf(&receive);
  const Kernel show =
      checked.build(R"(kernel void show(global int* x, int i) { printf("%d\n", x[i] + 3); })")
          .kernel("show");
  const Graph graph(checked);
  graph.launch(show, {.global = {1}}, memory, 63).launch(show, {.global = {1}}, memory, 64);
  EXPECT_ERROR(DEVICE, "at index 64 of 64", checked.stream().replay(graph).wait());
  checked.restore_printf();
  EXPECT_EQ(printed, "3\n3\n");
}

void expect_checks_in(const Runtime& runtime, const std::string& target) {
  const Device device = runtime.device("cpu");
  const std::string bundle = compile_file(runtime, strays_path(), {.targets = {target}}).bytes;
  const Kernel store = device.build(bundle).kernel("store");
  const Buffer memory = device.allocate<int>(16);
  EXPECT_ERROR(
      DEVICE, "at index 8 of 8",
      device.stream().launch(store, {.global = {8}}, memory.view(0, 8), nullptr, 8).wait());
}

TEST(CheckedBundle, ComesFromTheTargetOrFromTheConfig) {
  expect_checks_in(Runtime(), "host-checked");
  expect_checks_in(checked_runtime(), "host");
  expect_checks_in(checked_runtime(), "host-checked");
}

TEST(CheckedConfig, IsAnErrorWithoutThePlugin) {
  const test::ScratchFolder folder;
  for (const std::string name : {"gantry-clang.so", "gantry-cpu.so"}) {
    std::filesystem::create_symlink(test::install_tree() / "lib/gantry" / name, folder.path(name));
  }
  const Runtime runtime(Config().set_yaml("checked: true").set_plugin_dirs({folder.path()}));
  EXPECT_ERROR(UNAVAILABLE, "checked mode needs the plugin 'passes'",
               runtime.device("cpu").build_file(strays_path()));
}

}  // namespace
}  // namespace gantry::checked_test
