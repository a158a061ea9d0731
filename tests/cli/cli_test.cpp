// Runs the `gantry` program that lies beside this one.
#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <pty.h>
#include <sys/wait.h>

#include <cmath>
#include <csignal>
#include <nlohmann/json.hpp>

#include "common/install_tree.hpp"
#include "common/scratch.hpp"
#include "comparison.hpp"
#include "jobs/arrays.hpp"

namespace gantry::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

class Cli : public testing::Test {
 protected:
  Cli() {
    folder.write("jobs/add.cl",
                 "kernel void add(global int* x, int step) { x[get_global_id(0)] += step; }");
    folder.write("jobs/add.yaml", R"(
params: {step: 1}
programs: [add.cl]
buffers:
  x: {file: x.npy, shape: [n]}
  large: {dtype: uint8, shape: [8000000]}
steps: [{kernel: add, global: [n], args: [x, step]}]
outputs: {x: sum.npy, large: large.bin}
)");
    save(folder.path("jobs/x.npy"), array_of<int>({2}, {10, 20}));
  }

  // In the scratch folder; `prefix` is shell text that goes before the program.
  Outcome gantry(const std::string& arguments, const std::string& prefix = "") const {
    const ScratchFolder streams;
    const int status = std::system(
        fmt::format(
            "cd '{}' && unset GANTRY_CONFIG GANTRY_BACKEND && {} '{}/bin/gantry' {} >'{}' 2>'{}'",
            folder.path(), prefix, tree, arguments, streams.path("out"), streams.path("err"))
            .c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams.read("out"), streams.read("err")};
  }

  std::vector<int> ints_in(const std::string& name) const {
    return values_of<int>(load_array(folder.path(name)));
  }

  // By default it is too long to end.
  void write_streamed_job() const {
    folder.write("stream.yaml", R"(
params: {h: 1e12}
programs: [jobs/add.cl]
buffers: {rows: {dtype: int32, shape: [h]}, total: {dtype: int32, shape: [1]}}
steps:
  - {kernel: add, global: [h], args: [rows, 7]}
  - {kernel: add, global: [1], args: [total, 1]}
batch: {over: h, size: 1000}
outputs: {rows: rows.npy, total: total.npy}
)");
  }

  // Signals that job once its progress bar has moved, and gives the status that it ends with.
  int interrupt_on_terminal(int signal) const {
    const std::string command = fmt::format(
        "cd '{}' && exec '{}/bin/gantry' run stream.yaml --backend cpu", folder.path(), tree);
    int terminal = -1;
    const pid_t child = forkpty(&terminal, nullptr, nullptr, nullptr);
    if (child < 0) return 0;
    if (child == 0) {
      std::signal(signal, SIG_DFL);
      execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
      _exit(1);
    }
    std::string shown;
    for (char c = 0; !shown.ends_with("s left") && read(terminal, &c, 1) == 1;) shown += c;
    EXPECT_THAT(shown, HasSubstr("0%  0 of 1000000000000 rows"));
    kill(child, signal);
    int status = 0;
    waitpid(child, &status, 0);
    close(terminal);
    return status;
  }

  const std::string tree = install_tree();
  ScratchFolder folder;
};

TEST_F(Cli, WrongUsageExitsWithTwo) {
  for (const char* arguments :
       {"", "frobnicate", "run", "info extra", "info --bogus", "run a.yaml b.yaml",
        "run a.yaml --set step", "run a.yaml --input =x", "run a.yaml --repeat -1",
        "run a.yaml --repeat many", "compile a.cl --set n=1", "compile a.yaml -DN",
        "compile a.yaml --emit ir", "compile a.json -DN", "inspect a.YML"}) {
    const Outcome outcome = gantry(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_NE(outcome.err, "") << arguments;
  }
}

TEST_F(Cli, HelpGoesToStandardOutput) {
  const Outcome outcome = gantry("run --help");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, HasSubstr("--out-dir"));
}

TEST_F(Cli, RunWritesToTheWorkingDirectoryAndNamesTheDevice) {
  const Outcome outcome = gantry("run jobs/add.yaml --backend cpu");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("Ran on cpu"));
  EXPECT_THAT(ints_in("sum.npy"), ElementsAre(11, 21));
}

TEST_F(Cli, OutputsComeFromTheFirstOfRepeatedRuns) {
  save(folder.path("a=b.npy"), array_of<int>({3}, {1, 2, 3}));
  const Outcome outcome = gantry(
      "run --set step=-5 --input x=a=b.npy jobs/add.yaml --out-dir 'new/\"\xff' --repeat 3 --json",
      "GANTRY_BACKEND=cpu");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(ints_in("new/\"\xff/sum.npy"), ElementsAre(-4, -3, -2));
  const json report = json::parse(outcome.out);
  EXPECT_EQ(report["backend"], "cpu");
  EXPECT_TRUE(report["device"].is_string());
  EXPECT_GT(report["run_seconds"].get<double>(), 0);
  EXPECT_EQ(report["outputs"][0]["shape"], json::array({3}));
}

TEST_F(Cli, AFailedRunChangesNoFile) {
  folder.write("sum.npy", "precious");
  const auto before = folder.snapshot();
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {"--backend cpu --set step=0.5", "", "jobs/add.yaml:7:"},
      {"--backend cpu --input x=absent.npy --out-dir new", "", "absent.npy"},
      {"--backend cpuu", "", "'cpu'"},
      {"--config absent.yaml", "", "absent.yaml"},
      {"--backend cpu", "ulimit -f 4000 &&", "cannot write 'large.bin'"}};
  for (const auto& [arguments, prefix, cause] : cases) {
    const Outcome outcome = gantry("run jobs/add.yaml --json " + arguments, prefix);
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(folder.snapshot(), before) << arguments;
  }
}

TEST_F(Cli, ExplainsFusionAndRunsWithoutIt) {
  const Outcome outcome = gantry("run jobs/add.yaml --backend cpu --explain --no-fusion");
  EXPECT_THAT(outcome.out,
              testing::AllOf(HasSubstr("turned off"), HasSubstr("A run takes 1 command,")));
  const json report = json::parse(gantry("run jobs/add.yaml --backend cpu --no-fusion --json").out);
  EXPECT_EQ(report["commands"], 1);
  EXPECT_THAT(report["explanation"][0].get<std::string>(), HasSubstr("turned off"));
}

TEST_F(Cli, StreamsWithNoProgressBarInAFile) {
  write_streamed_job();
  const Outcome outcome = gantry("run stream.yaml --backend cpu --set h=2500 --repeat 2 --json");
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(json::parse(outcome.out)["batches"], 3);
  EXPECT_EQ(ints_in("rows.npy"), std::vector(2500, 7));
  EXPECT_THAT(ints_in("total.npy"), ElementsAre(3));

  const auto before = folder.snapshot();
  const Outcome full = gantry("run stream.yaml --backend cpu --set h=9000000", "ulimit -f 4000 &&");
  EXPECT_EQ(full.status, 1);
  EXPECT_THAT(full.err, HasSubstr("cannot write 'rows.npy'"));
  EXPECT_EQ(folder.snapshot(), before);
}

TEST_F(Cli, ASignalWhileStreamingChangesNoFile) {
  write_streamed_job();
  folder.write("rows.npy", "precious");
  const auto before = folder.snapshot();
  // Without files that have no name, nothing can clear up after a kill.
  const int nameless = open(folder.path().c_str(), O_TMPFILE | O_WRONLY, S_IRUSR);
  close(nameless);
  for (const int signal : {SIGINT, SIGTERM, nameless >= 0 ? SIGKILL : SIGHUP}) {
    const int status = interrupt_on_terminal(signal);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == signal) << signal << ' ' << status;
    EXPECT_EQ(folder.snapshot(), before) << signal;
  }
}

TEST_F(Cli, CompilesAJobThatThenNeedsNoOtherFile) {
  const Outcome outcome = gantry("compile jobs/add.yaml --set step=4 --depfile add.d");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(folder.read("add.d"), testing::AllOf(HasSubstr("add.cl"), HasSubstr("x.npy")));
  std::filesystem::remove_all(folder.path("jobs"));
  EXPECT_EQ(json::parse(gantry("inspect add.gbundle --json").out)["job"], "add.yaml");
  EXPECT_EQ(gantry("run add.gbundle --backend cpu").status, 0);
  EXPECT_THAT(ints_in("sum.npy"), ElementsAre(14, 24));
}

TEST_F(Cli, CompilesToADevice) {
  const Outcome outcome = gantry("compile jobs/add.cl -o /dev/null --depfile /dev/null");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_TRUE(std::filesystem::is_character_file("/dev/null"));
  EXPECT_THAT(gantry("compile jobs/add.cl -o /dev/full").err,
              HasSubstr("cannot write '/dev/full': No space left on device"));
}

TEST_F(Cli, TheBackendFlagBeatsTheEnvironmentAndTheFile) {
  folder.write("config.yaml", "backend: absent");
  EXPECT_EQ(gantry("info --config config.yaml").status, 1);
  EXPECT_EQ(gantry("--config config.yaml info", "GANTRY_BACKEND=cpu").status, 0);
  EXPECT_EQ(gantry("info --config config.yaml --backend cpu", "GANTRY_BACKEND=absent").status, 0);
}

TEST_F(Cli, InfoGivesAReasonForEverythingLeftOut) {
  folder.write("plugins/gantry-broken.so", "not a library");
  folder.write("config.yaml", "{backend: [absent, cpu], plugin_dirs: [default, plugins]}");
  const Outcome text = gantry("info --ops --config config.yaml");
  EXPECT_EQ(text.status, 0);
  for (const char* part :
       {"gantry-cpu.so", "gantry-broken.so\n    failed: ", "  convert(out, in): ",
        "version library: serves", "Chosen: cpu device 0", "Passed over:\n  absent: "}) {
    EXPECT_THAT(text.out, HasSubstr(part));
  }

  const json report = json::parse(gantry("info --json --config config.yaml").out);
  EXPECT_EQ(report["chosen"]["backend"], "cpu");
  EXPECT_EQ(report["passed_over"][0]["backend"], "absent");
  EXPECT_EQ(report["plugins"].back()["status"], "failed");
  for (const json& backend : report["backends"]) {
    EXPECT_EQ(backend["probed"], backend["name"] == "cpu");
    EXPECT_EQ(backend["devices"].size(), backend["name"] == "cpu" ? 1 : 0);
  }
}

TEST_F(Cli, InfoFailsIfNothingQualifies) {
  folder.write("config.yaml", "{backend: cpu, require: {kind: gpu}}");
  const Outcome outcome = gantry("info --json --config config.yaml");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("requires gpu"));
  EXPECT_TRUE(json::parse(outcome.out)["chosen"].is_null());
}

TEST_F(Cli, TheDemoDrawsTheSameBytesOnTheBestDeviceAsInScalarCode) {
  const std::string run = fmt::format("run '{}/share/gantry/examples/demo/job.yaml' ", tree);
  ASSERT_EQ(gantry(run + "--out-dir best").status, 0);
  ASSERT_EQ(gantry(run + "--out-dir scalar --backend cpu:simd=false --set tile=8").status, 0);
  EXPECT_TRUE(folder.read("best/drawing.png") == folder.read("scalar/drawing.png"));

  const NdArray drawing = load_array(folder.path("best/drawing.png"));
  ASSERT_EQ(drawing.layout().to_string(), "uint8 [376, 600, 3]");
  const auto pixels = values_of<std::uint8_t>(drawing);
  const std::size_t on_red_ball = std::size_t{3} * (170 * 600 + 300);
  EXPECT_GT(pixels[on_red_ball], pixels[on_red_ball + 2] + 60);
}

TEST_F(Cli, CheckNamesAStrayAccessAndWritesNothing) {
  folder.write(
      "jobs/add.cl",
      "kernel void add(global int* x, int step) {\n  x[get_global_id(0) * x[0] / 5] += step;\n}");
  const Outcome outcome = gantry("check jobs/add.yaml --backend cpu --set step=0");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("add.cl:2:"));
  EXPECT_THAT(outcome.err,
              HasSubstr("work-item (1, 0, 0) reads 'x' out of bounds, at index 2 of 2 elements"));
  EXPECT_FALSE(std::filesystem::exists(folder.path("sum.npy")));

  ASSERT_EQ(gantry("compile jobs/add.yaml -o jobs/plain.gbundle").status, 0);
  EXPECT_THAT(gantry("check jobs/plain.gbundle --backend cpu").err, HasSubstr("at index 2 of 2"));
  ASSERT_EQ(gantry("compile jobs/add.yaml --target host-checked -o jobs/checked.gbundle").status,
            0);
  EXPECT_THAT(gantry("run jobs/checked.gbundle --backend cpu").err, HasSubstr("at index 2 of 2"));
}

TEST_F(Cli, CheckComparesEveryBackendWithTheCheckedRun) {
  const Outcome outcome = gantry("check jobs/add.yaml --backend cpu --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const json report = json::parse(outcome.out);
  EXPECT_EQ(report["checked"]["backend"], "cpu");
  EXPECT_EQ(report["backends"].size(), json::parse(gantry("info --json").out)["backends"].size());
  for (const json& trial : report["backends"]) {
    EXPECT_THAT(trial["summary"].get<std::string>(),
                testing::AnyOf("the same bits", testing::StartsWith("skipped: ")));
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path("sum.npy")));
}

TEST(Comparison, AllowsOnlyWhatRoundingExplains) {
  const auto faults = [](const auto& actual, const auto& expected) {
    return cli::compare(array_of({actual.size()}, actual), array_of({expected.size()}, expected),
                        std::nullopt)
        .first_differences;
  };
  const std::vector<float> reals{1, 0, NAN, INFINITY};
  EXPECT_THAT(faults(std::vector<float>{1.0005F, 1e-4F, -NAN, INFINITY}, reals), ElementsAre());
  EXPECT_THAT(faults(std::vector<float>{1.25F, 0, 0, 1e38F}, reals),
              ElementsAre("[0] is 1.25, not 1", "[2] is 0, not nan", HasSubstr("not inf")));
  EXPECT_THAT(faults(std::vector{1, 3}, std::vector{1, 2}), ElementsAre("[1] is 3, not 2"));

  const std::vector<std::uint8_t> pixels(1000, 7);
  std::vector<std::uint8_t> rounded = pixels;
  rounded[3] = 8;
  EXPECT_THAT(faults(rounded, pixels), ElementsAre());
  rounded[5] = 6;
  EXPECT_THAT(faults(rounded, pixels), ElementsAre("[3] is 8, not 7", "[5] is 6, not 7"));
}

TEST_F(Cli, CheckShowsTheFirstDifferences) {
  // Each run's buffer lies somewhere else.
  folder.write("address.cl",
               "kernel void address(global float* x) { x[4] = (ulong)x / 128 % 1000003; }");
  folder.write("address.yaml", R"(
programs: [address.cl]
buffers: {x: {dtype: float32, shape: [2, 3]}}
steps: [{kernel: address, global: [1], args: [x]}]
outputs: {x: x.npy}
)");
  const Outcome outcome = gantry("check address.yaml --backend cpu --tolerance 0");
  if (outcome.out.find("opencl (") == std::string::npos)
    GTEST_SKIP() << "there is no second backend";
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("x.npy: 1 of 6 values differ"));
  EXPECT_THAT(outcome.out, HasSubstr("[1, 1] is "));
  EXPECT_EQ(gantry("check address.yaml --backend cpu --tolerance 2e6").status, 0);
}

}  // namespace
}  // namespace gantry::test
