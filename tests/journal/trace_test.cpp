// What a trace holds, on every backend, and when and how its file is written.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>

#include "common/gate.hpp"
#include "conformance/harness.hpp"
#include "fixture.hpp"

namespace gantry::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using Names = std::vector<std::string>;

double microseconds_now() {
  const auto now = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double, std::micro>(now).count();
}

double end_of(const json& slice) { return slice["ts"].get<double>() + slice["dur"].get<double>(); }

// A trace as a viewer takes it. Reading one checks that no two slices of a track overlap.
class Timeline {
 public:
  explicit Timeline(const std::string& text) : file(json::parse(text)) {
    std::map<int, std::string> names;
    for (const json& event : file.at("traceEvents")) {
      if (event["ph"] == "X") {
        add(names.at(event["tid"]), event);
      } else if (event["name"] == "thread_name") {
        names[event["tid"]] = event["pid"] == event["tid"] ? "main" : event["args"]["name"];
      }
    }
  }

  Names names_on(const std::string& track) {
    Names names;
    for (const json& slice : tracks[track]) names.push_back(slice["name"]);
    return names;
  }

  json file;
  std::map<std::string, std::vector<json>> tracks;

 private:
  void add(const std::string& track, const json& slice) {
    std::vector<json>& slices = tracks[track];
    EXPECT_GE(slice["ts"].get<double>() + 0.01, slices.empty() ? 0 : end_of(slices.back()))
        << slice;
    slices.push_back(slice);
  }
};

GANTRY_CONFORMANCE_SUITE(TraceOfBackend, conformance::BackendTest);

TEST_P(TraceOfBackend, HasCompilesCopiesAndKernelsInTheirPlaces) {
  const ScratchFolder folder;
  const Runtime traced(Config().set_trace(folder.path("t.json")).set_yaml("cache: false"));
  const Device own = traced.device(backend());
  const double began = microseconds_now();
  const Kernel add = own.build(kAdd, {}, "add.cl").kernel("add");
  const Buffer x = own.allocate<int>(1 << 16);
  const Buffer y = own.allocate<int>(x.size());
  const Stream second = own.create_stream();
  std::vector<int> result(x.size(), 1);
  own.stream()
      .upload(x, result)
      .launch(add, {.global = {1 << 15}, .local = {64}, .offset = {64}}, x, 2)
      .wait();
  second.fill(y, 0).copy(y, x).call([](const Error*) {}).download(y, result);
  traced.write_trace();
  const double ended = microseconds_now();
  EXPECT_EQ(result[64], 3);

  Timeline trace(folder.read("t.json"));
  EXPECT_THAT(trace.names_on("main"), ElementsAre("translate add.cl", "compile add"));
  ASSERT_THAT(trace.names_on("stream 1"), ElementsAre("fill", "copy", "host callback", "download"));
  ASSERT_THAT(trace.names_on("default stream"), ElementsAre("upload", "add"));
  const json& kernel = trace.tracks["default stream"][1];
  EXPECT_EQ(kernel["args"],
            json::parse(R"({"global":[32768],"local":[64],"offset":[64],"bytes of x":262144})"));
  EXPECT_EQ(trace.tracks["stream 1"][1]["args"], json::parse(R"({"bytes":262144})"));
  EXPECT_GT(kernel["dur"], 0);
  EXPECT_GE(trace.tracks["main"][0]["ts"], began);
  EXPECT_GE(kernel["ts"], end_of(trace.tracks["main"][1]));
  EXPECT_GE(trace.tracks["stream 1"][0]["ts"], end_of(kernel));
  EXPECT_LE(end_of(trace.tracks["stream 1"][3]), ended);
}

TEST_P(TraceOfBackend, HasEachCommandOfEachReplay) {
  const ScratchFolder folder;
  const Runtime traced(Config().set_trace(folder.path("t.json")));
  const Device own = traced.device(backend());
  const Kernel add = own.build(kAdd).kernel("add");
  const Buffer x = own.upload(std::vector<int>(100));
  const Buffer y = own.allocate<int>(100);
  const Graph graph(own, {.fuse = false});
  graph.launch(add, {.global = {100}}, x, 1).launch(add, {.global = {100}}, x, 2).copy(y, x);
  own.stream().replay(graph).replay(graph);
  traced.write_trace();
  EXPECT_THAT(y.read<int>(), testing::Each(6));
  EXPECT_THAT(Timeline(folder.read("t.json")).names_on("default stream"),
              ElementsAre("add", "add", "copy", "add", "add", "copy"));
}

class Traces : public JournalTest {
 protected:
  Config traced(Config base) const { return base.set_trace(folder.path("t.json")); }
  Timeline read() const { return Timeline(folder.read("t.json")); }
  static void fill_once(const Device& device) { device.stream().fill(device.allocate<int>(1), 0); }
};

TEST_F(Traces, TimeTheDeviceAndNotTheCall) {
  const Runtime runtime(traced(mock_config()));
  const Gate gate;
  script_of(runtime).on_launch = [pass = gate.waiter()](const mock::Launch&) { pass(); };
  const Device device = runtime.device();
  const Kernel kernel = device.build("", {.language = "mock"}).kernel("k");
  device.stream().launch(kernel, {.global = {1}}).launch(kernel, {.global = {1}});
  const double submitted = microseconds_now();
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  gate.open();
  runtime.write_trace();
  const std::vector<json> launches = read().tracks["default stream"];
  ASSERT_EQ(launches.size(), 2);
  EXPECT_GT(end_of(launches[0]), submitted);
  EXPECT_GT(launches[0]["dur"], launches[1]["dur"]);
}

TEST_F(Traces, HaveTheCopiesThatAreInNoStream) {
  Runtime(traced(config())).device().upload(std::vector<int>(3)).read<int>();
  EXPECT_THAT(read().names_on("main"), ElementsAre("upload", "download"));
  Runtime(traced(mock_config())).device().upload(std::vector<int>(3)).read<int>();
  EXPECT_THAT(read().names_on("transfers"), ElementsAre("upload", "download"));
}

TEST_F(Traces, NameTheCallsOfALibrary) {
  const Runtime runtime(traced(mock_config()));
  const Device device = runtime.device();
  const std::vector<Array> operands{device.allocate<float>(4), device.allocate<float>(4)};
  device.stream().run("twice", operands).replay(Graph(device).run("twice", operands));
  runtime.write_trace();
  EXPECT_THAT(read().names_on("default stream"), ElementsAre("twice", "twice"));
}

TEST_F(Traces, LeaveAFailureToTheNextWait) {
  const Runtime runtime(traced(mock_config()));
  script_of(runtime).on_launch = [](const auto&) { throw Error(GANTRY_ERROR_DEVICE, "a fault"); };
  const Device device = runtime.device();
  device.stream().launch(device.build("", {.language = "mock"}).kernel("k"), {.global = {1}});
  runtime.write_trace();
  EXPECT_THAT(read().tracks["default stream"].at(0)["args"].dump(), HasSubstr("a fault"));
  EXPECT_ERROR(DEVICE, "a fault", device.stream().wait());
}

TEST_F(Traces, KeepUsersTextAsText) {
  const std::string name = "a\"},{\"b\\\n\t\x01{}%s\xc3\xa9";
  Runtime(traced(config())).device().build(kAdd, {}, name + "\xff.cl");
  EXPECT_THAT(read().names_on("main"), ElementsAre("translate " + name + "\xef\xbf\xbd.cl"));
}

TEST_F(Traces, KeepTheLatestEventsWithinTheirSize) {
  const Runtime runtime(traced(config()).set_yaml("trace: {max_size: 8KiB}"));
  const Device device = runtime.device();
  const Buffer bytes = device.allocate_bytes(20000);
  for (std::size_t size = 1; size <= bytes.size(); ++size) {
    device.stream().fill(bytes.view(0, size), 0);
  }
  runtime.write_trace();
  EXPECT_LT(folder.read("t.json").size(), 8192);
  Timeline trace = read();
  const std::vector<json>& fills = trace.tracks["default stream"];
  EXPECT_EQ(fills.at(fills.size() - 1)["args"]["bytes"], 20000);
  EXPECT_EQ(trace.file["otherData"]["dropped_events"], 20000 - fills.size());
  EXPECT_THAT(lines, has_line("warning: the trace lacks its first [0-9]+ events.*8 KiB"));
}

TEST_F(Traces, AreWrittenWhenTheLastDeviceGoesAndNotByValidating) {
  traced(config()).validate();
  Device device = Runtime(traced(config())).device();
  fill_once(device);
  EXPECT_THAT(folder.snapshot(), testing::IsEmpty());
  device = {};
  EXPECT_THAT(read().names_on("default stream"), ElementsAre("fill"));
}

TEST_F(Traces, AreWrittenAtExitButNotByAForkedChild) {
  const auto status_of = [](const auto& body) {
    if (fork() == 0) {
      body();
      std::exit(0);
    }
    int status = -1;
    wait(&status);
    return status;
  };
  Device device;
  EXPECT_EQ(status_of([&] { fill_once(device = Runtime(traced(config())).device()); }), 0);
  EXPECT_THAT(read().names_on("default stream"), ElementsAre("fill"));

  std::filesystem::remove(folder.path("t.json"));
  fill_once(device = Runtime(traced(config())).device());
  device.synchronize();
  EXPECT_EQ(status_of([&] { fill_once(std::exchange(device, {})); }), 0);
  EXPECT_THAT(folder.snapshot(), testing::IsEmpty());
}

TEST_F(Traces, AreWrittenWholeOrNotAtAll) {
  folder.write("t.json", "the old one");
  const auto before = folder.snapshot();
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit tight{200, usual.rlim_max};
  setrlimit(RLIMIT_FSIZE, &tight);
  {
    const Runtime runtime(traced(config(GANTRY_LOG_ERROR)));
    fill_once(runtime.device());
    const std::string failure = failure_of([&] { runtime.write_trace(); });
    lines.push_back(failure);
    fill_once(runtime.device());
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  const std::string failure = "cannot write '" + folder.path("t.json") + "': File too large";
  EXPECT_THAT(lines, ElementsAre(failure, "error: " + failure));
  EXPECT_EQ(folder.snapshot(), before);
}

TEST_F(Traces, GoThroughALinkAndRefuseABadPlaceAtOnce) {
  std::filesystem::create_symlink(folder.write("t.json", ""), folder.path("link.json"));
  Runtime(config().set_trace(folder.path("link.json"))).write_trace();
  EXPECT_THAT(read().tracks, testing::IsEmpty());
  Runtime(config().set_trace(folder.path("new/t.json"))).write_trace();
  EXPECT_TRUE(std::filesystem::exists(folder.path("new/t.json")));
  EXPECT_ERROR(IO, "t.json' is not a folder",
               Runtime{config().set_trace(folder.path("t.json/t.json"))});
  EXPECT_ERROR(IO, "it is a folder", Runtime{config().set_trace(folder.path())});
}

TEST_F(Traces, TheirKeyIsReadAndPrinted) {
  const Config from_file = Config::from_file(folder.write("c.yaml", "trace: t.json"));
  EXPECT_EQ(from_file.to_yaml(), "trace: " + folder.path("t.json") + "\n");
  EXPECT_EQ(Config(from_file).set_trace("").to_yaml(), "trace: false\n");
  EXPECT_EQ(Config::from_yaml("trace: ${GANTRY_TEST_UNSET:-}").to_yaml(), "trace: false\n");
  for (const char* text : {"{trace: {file: /t, max_size: 1MiB}}", "{trace: {max_size: 1MiB}}"}) {
    EXPECT_EQ(Config::from_string(text).to_string(), text);
  }
  EXPECT_ERROR(CONFIG, "a file's path, or false", Config::from_yaml("trace: true"));
  EXPECT_ERROR(CONFIG, "'file'", Config::from_yaml("trace: {fiel: t.json}"));
}

}  // namespace
}  // namespace gantry::test
