// The disk cache. Every compile writes a new file, so files that stay as they were show that no
// compiler ran.
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "fixture.hpp"

namespace gantry::test {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAnswering = "kernel void k(global int* out) { *out = ANSWER; }";

class Cache : public AheadOfTime {
 protected:
  // In a runtime of its own, as a new process would.
  int run(const std::string& source, const BuildOptions& options = {},
          const std::string& backend = "cpu", const std::string& config = "") const {
    const Runtime fresh = runtime_with(
        fmt::format("cache: {{dir: '{}', max_size: {}}}\n{}", cache(), max_size, config));
    return answer_of(fresh.device(backend).build(source, options, folder.path("k.cl")));
  }
  int run_answering(int answer, const std::string& backend = "cpu") const {
    return run(kAnswering, {.defines = {fmt::format("ANSWER={}", answer)}}, backend);
  }

  std::string cache() const { return folder.path("deep/cache"); }

  // With the inode of each.
  std::map<std::string, ino_t> entries() const {
    std::map<std::string, ino_t> found;
    for (const auto& file : fs::directory_iterator(cache())) {
      struct stat status{};
      stat(file.path().c_str(), &status);
      if (file.path().extension() == ".gantry-cache") found[file.path()] = status.st_ino;
    }
    return found;
  }

  std::string max_size = "1GiB";
};

TEST_F(Cache, AWarmStartCompilesNothingOnAnyBackend) {
  for (const BackendReport& backend : runtime.backends()) {
    if (!runtime.is_usable(backend.name)) continue;
    SCOPED_TRACE(backend.name);
    fs::remove_all(cache());
    EXPECT_EQ(run_answering(7, backend.name), 7);
    const auto cold = entries();
    EXPECT_EQ(cold.size(), 2);
    EXPECT_EQ(run_answering(7, backend.name), 7);
    EXPECT_EQ(entries(), cold);
  }
}

TEST_F(Cache, AWarmProgramKeepsItsWarningsAndItsChecks) {
  std::vector<std::string> outcomes;
  for (int start = 0; start < 2; ++start) {
    const Device device = runtime_with(fmt::format("cache: {{dir: '{}'}}", cache())).device("cpu");
    const Program program = device.build(std::string("#warning careful\n") + kSaxpy);
    const Buffer two = device.allocate<float>(2);
    outcomes.push_back(
        program.warnings().at(0) + failure_of([&] {
          device.stream().launch(program.kernel("saxpy"), {.global = {3}}, two, two, 1.0F).wait();
        }));
  }
  EXPECT_THAT(outcomes[0], testing::AllOf(HasSubstr("careful"), HasSubstr("saxpy")));
  EXPECT_EQ(outcomes[1], outcomes[0]);
}

TEST_F(Cache, AnotherDefineProcessorOrPluginMeansANewBuild) {
  EXPECT_EQ(run_answering(1), 1);
  EXPECT_EQ(run_answering(2), 2);
  EXPECT_EQ(entries().size(), 4);
  EXPECT_EQ(run_answering(2, "cpu:simd=false"), 2);
  EXPECT_EQ(entries().size(), 5);

  fs::create_directory(folder.path("rebuilt"));
  fs::copy(plugin_file("cpu"), folder.path("rebuilt/cpu.so"));
  std::string plugin = folder.read("rebuilt/cpu.so");
  const std::string_view build_id_note("\3\0\0\0GNU\0", 8);
  plugin.at(plugin.find(build_id_note) + build_id_note.size()) ^= 1;
  folder.write("rebuilt/cpu.so", plugin);
  EXPECT_EQ(run(kAnswering, {.defines = {"ANSWER=2"}}, "cpu",
                fmt::format("plugin_dirs: ['{}', default]", folder.path("rebuilt"))),
            2);
  EXPECT_EQ(entries().size(), 6);
}

TEST_F(Cache, FollowsIncludedFilesAndThoseThatWouldNowBeFoundFirst) {
  const std::string source = std::string("#include \"outer.h\"\n") + kAnswering;
  const BuildOptions options{.include_dirs = {folder.path("first"), folder.path("second")}};
  folder.write("second/outer.h", "#include <inner.h>");
  folder.write("second/inner.h", "#define ANSWER 1");
  EXPECT_EQ(run(source, options), 1);
  const auto cold = entries();
  EXPECT_EQ(run(source, options), 1);
  EXPECT_EQ(entries(), cold);

  const auto time = fs::last_write_time(folder.path("second/inner.h"));
  fs::last_write_time(folder.write("second/inner.h", "#define ANSWER 2"), time);
  EXPECT_EQ(run(source, options), 2);
  folder.write("first/inner.h", "#define ANSWER 3");
  EXPECT_EQ(run(source, options), 3);
  folder.write("first/outer.h", "#define ANSWER 4");
  EXPECT_EQ(run(source, options), 4);
  folder.write("outer.h",
               "#if __has_include(\"flag.h\")\n#define ANSWER 6\n#else\n#define ANSWER 5\n#endif");
  EXPECT_EQ(run(source, options), 5);
  folder.write("flag.h", "");
  EXPECT_EQ(run(source, options), 6);
  fs::remove(folder.path("flag.h"));
  EXPECT_EQ(run(source, options), 5);
}

TEST_F(Cache, KeepsNoSourceThatReadsTheClock) {
  EXPECT_EQ(run(kAnswering, {.defines = {"ANSWER=sizeof(__TIME__)"}}), 9);
  EXPECT_EQ(entries().size(), 1);  // The code, whose key is the IR.
}

TEST_F(Cache, ChangingScalarsCompileNothingMore) {
  const Device device = runtime_with(fmt::format("cache: {{dir: '{}'}}", cache())).device("cpu");
  const Kernel saxpy = device.build(kSaxpy).kernel("saxpy");
  const Buffer x = device.upload(std::vector{1.0F});
  const Buffer y = device.upload(std::vector{0.0F});
  for (int a = 1; a <= 100; ++a) device.stream().launch(saxpy, {.global = {1}}, y, x, a);
  device.stream().wait();
  EXPECT_THAT(y.read<float>(), ElementsAre(5050));
  EXPECT_EQ(entries().size(), 2);
}

TEST_F(Cache, RebuildsEntriesThatAreDamagedMisplacedOrOpenToOthers) {
  run_answering(1);
  const auto sound = folder.snapshot();
  const std::string first = entries().begin()->first;
  const std::string last = entries().rbegin()->first;
  const std::function<void(const std::string&)> harms[] = {
      [&](const auto& path) { fs::resize_file(path, 0); },
      [&](const auto& path) { fs::resize_file(path, fs::file_size(path) / 2); },
      [&](const auto& path) { folder.write(path, folder.read(path).replace(120, 4, "harm")); },
      [&](const auto& path) { folder.write(path, folder.read(path == first ? last : first)); },
      [&](const auto& path) { fs::permissions(path, fs::perms::all); }};
  for (const auto& harm : harms) {
    for (const std::string& path : {first, last}) {
      harm(path);
      EXPECT_EQ(run_answering(1), 1);
      EXPECT_EQ(folder.read(path), sound.at(fs::relative(path, folder.path())));
      EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
    }
  }
  EXPECT_EQ(fs::status(cache()).permissions(), fs::perms::owner_all);
}

TEST_F(Cache, StaysWithinItsSizeAndRemovesOnlyItsOwnFiles) {
  max_size = "32KiB";
  folder.write("deep/cache/notes.txt", "mine");
  for (int answer = 0; answer < 12; ++answer) {
    EXPECT_EQ(run_answering(answer), answer);
    EXPECT_LE(entries().size(), 8);  // Each takes a block of 4 KiB.
  }
  const auto recent = entries();
  EXPECT_EQ(run_answering(11), 11);
  EXPECT_EQ(entries(), recent);
  EXPECT_EQ(folder.read("deep/cache/notes.txt"), "mine");
}

TEST_F(Cache, WorkGoesOnWhereItCannotBeWritten) {
  folder.write("deep", "a file, where a folder should be");
  EXPECT_EQ(run_answering(3), 3);
}

TEST_F(Cache, FollowsTheEnvironmentAndTheConfig) {
  write_job("{file: k.cl, defines: {ANSWER: 1}}");
  folder.write("k.cl", kAnswering);
  folder.write("off.yaml", "cache: false");
  const std::string run = "gantry run job.yaml --backend cpu";
  EXPECT_TRUE(shell("XDG_CACHE_HOME=$PWD/off " + run + " --config off.yaml && test ! -e off"))
      << said;
  EXPECT_TRUE(shell("XDG_CACHE_HOME=$PWD/xdg " + run + " && ls xdg/gantry/*.gantry-cache")) << said;
  EXPECT_TRUE(shell("XDG_CACHE_HOME= HOME=$PWD " + run + " && ls .cache/gantry/*-cache")) << said;
}

TEST_F(Cache, EightProcessesShareItWhileOneIsKilled) {
  write_job("{file: k.cl, defines: {ANSWER: 65}}");
  folder.write("k.cl", kAnswering);
  EXPECT_TRUE(shell(R"(
export XDG_CACHE_HOME=$PWD
run() { exec gantry run job.yaml --backend cpu --out-dir $1; }
run 0 & victim=$!
for i in 1 2 3 4 5 6 7; do run $i & others="$others $!"; done
sleep 0.05; kill -9 $victim
for pid in $others; do wait $pid || exit; done
(run 8))"))
      << said;
  for (int i = 1; i <= 8; ++i) {
    EXPECT_EQ(folder.read(fmt::format("{}/answer.bin", i)), std::string("A\0\0\0", 4));
  }
}

}  // namespace
}  // namespace gantry::test
