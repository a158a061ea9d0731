// Finding and loading plugins, and running work through the ones that tests bring.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "gantry/support/file.hpp"
#include "sandbox.hpp"

namespace gantry::test {
namespace {

using testing::ElementsAre;
using Scan = Sandbox;

std::string bytes_in(const std::string& file) { return support::read_file(file, 1 << 26); }

std::set<std::string> backend_names(const Runtime& runtime) {
  std::set<std::string> names;
  for (const BackendReport& backend : runtime.backends()) names.insert(backend.name);
  return names;
}

PluginReport report_on(const Runtime& runtime, const std::string& file) {
  for (const PluginReport& plugin : runtime.plugins()) {
    if (plugin.path == file) return plugin;
  }
  throw std::runtime_error(file + " is not listed");
}

TEST_F(Scan, EachBadFileHasItsOwnReasonAndTheGoodOneWorks) {
  const std::string good = install("plain");
  const std::string whole = bytes_in(good);
  fs::create_directory(path("plugins/folder.so"));
  fs::create_symlink("nowhere", path("plugins/dangling.so"));
  const std::map<std::string, std::string> reasons{
      {write("plugins/cut.so", whole.substr(0, whole.size() / 2)), "truncated"},
      {write("plugins/empty.so", ""), "truncated"},
      {write("plugins/text.so", "INPUT(libc.so.6)"), "not a shared library"},
      {path("plugins/folder.so"), "cannot be read"},
      {path("plugins/dangling.so"), "cannot be read"},
      {install("missing_dependency"), "libgantry-test-absent.so"},
      {install("missing_symbol"), "gantry_test_absent"},
      {install("no_entry"), "no entry point"},
      {install("other_abi"), "ABI major version 2"},
      {install("refuses"), "no licence"},
      {install("short_struct"), "its pass lacks 'run'"},
  };
  write("plugins/README.txt", "not a candidate");

  const Runtime runtime{config()};
  EXPECT_EQ(runtime.plugins().size(), reasons.size() + 1);
  for (const auto& [file, reason] : reasons) {
    EXPECT_EQ(report_on(runtime, file).status, GANTRY_PLUGIN_FAILED) << file;
    expect_parts(report_on(runtime, file).reason, {reason});
  }
  EXPECT_EQ(report_on(runtime, good).status, GANTRY_PLUGIN_LOADED);
  EXPECT_EQ(runtime.device().name(), "abacus");
  expect_parts(failure_of(GANTRY_ERROR_UNAVAILABLE, [&] { runtime.device("cut"); }),
               {"not installed", path("plugins/cut.so") + ": truncated"});
}

TEST_F(Scan, AFileCutAnywhereIsRefused) {
  const std::string whole = bytes_in(fixture("plain.so"));
  for (std::size_t size = whole.size() - 1; size > 0; size = size * 7 / 8) {
    write(fmt::format("plugins/{}.so", size), whole.substr(0, size));
  }
  const auto plugins = Runtime{config()}.plugins();
  EXPECT_GT(plugins.size(), 40U);
  for (const PluginReport& plugin : plugins) expect_parts(plugin.reason, {"truncated"});
}

TEST_F(Scan, ALongerStructOfALaterVersionIsAccepted) {
  const std::string file = install("long_struct");
  EXPECT_EQ(report_on(Runtime{config()}, file).status, GANTRY_PLUGIN_LOADED);
}

TEST_F(Scan, TheEarlierFolderWins) {
  const std::string early = install("fake", "site");
  const std::string late = install("fake", "base");
  const Runtime runtime{
      Config::from_file(write("a.yaml", "plugin_dirs: [site, base, ./site, absent]"))};
  EXPECT_EQ(runtime.plugins().size(), 2U);
  EXPECT_THAT(report_on(runtime, early).hides, ElementsAre(late));
  EXPECT_EQ(report_on(runtime, early).version, "2.5");
  EXPECT_EQ(report_on(runtime, late).status, GANTRY_PLUGIN_HIDDEN);
  EXPECT_EQ(runtime.backend_count(), 3U);
  EXPECT_THAT(runtime.notes(), ElementsAre(testing::HasSubstr(path("absent"))));
}

TEST_F(Scan, RemovingAFileRemovesItsBackendsAndNothingElse) {
  install("fake");
  install("plain");
  for (const PluginReport& shipped : Runtime{}.plugins()) {
    fs::create_symlink(shipped.path, path("plugins") / fs::path(shipped.path).filename());
  }
  const Runtime complete{config()};
  for (const PluginReport& plugin : complete.plugins()) {
    std::set<std::string> rest;
    for (const BackendReport& backend : complete.backends()) {
      if (backend.plugin != plugin.name) rest.insert(backend.name);
    }
    fs::rename(plugin.path, path("removed"));
    const Runtime reduced{config()};
    EXPECT_EQ(backend_names(reduced), rest) << plugin.name;
    EXPECT_EQ(reduced.is_usable("plain"), plugin.name != "plain");
    EXPECT_EQ(reduced.is_usable("first"), plugin.name != "fake");
    fs::rename(path("removed"), plugin.path);
  }
}

TEST_F(Scan, AMovedTreeFindsItsOwnPluginsAndNoDecoy) {
  copy(install_tree() / "bin/gantry-test-probe", "moved/bin");
  copy(install_tree() / "lib" / GANTRY_LIBRARY_NAME, "moved/lib");
  const std::string own = install("plain", "moved/lib/gantry");
  for (const char* folder : {"cwd", "cwd/gantry", "cwd/lib/gantry", "cwd/moved/lib/gantry"}) {
    install("fake", folder);
  }
  // The relative search path would lead to a decoy once the probe has changed folder.
  const std::string command =
      fmt::format("cd '{}' && LD_LIBRARY_PATH='moved/lib:{}' moved/bin/gantry-test-probe cwd >out",
                  path(""), (install_tree() / "lib").string());
  ASSERT_EQ(std::system(command.c_str()), 0);
  EXPECT_EQ(bytes_in(path("out")), own + "\n");
}

TEST_F(Scan, NoPluginsAtAllIsExplained) {
  const Runtime runtime{Config::from_yaml("plugin_dirs: []")};
  expect_parts(failure_of(GANTRY_ERROR_UNAVAILABLE, [&] { runtime.device(); }),
               {"no backend is installed"});
}

TEST_F(Scan, BackendsAndOperationsDescribeThemselves) {
  install("fake");
  install("plain");
  const Runtime runtime{config("backend: [One, plain]")};
  const BackendReport first = runtime.backends().at(0);
  EXPECT_EQ(first.name, "first");
  EXPECT_THAT(first.aliases, ElementsAre("one"));
  EXPECT_STREQ(first.options.at(2).alias, "threads");
  EXPECT_TRUE(first.is_requested);
  EXPECT_FALSE(runtime.backends().at(1).is_requested);
  const OperationReport power = runtime.operations().at(0);
  EXPECT_EQ(power.plugin, "plain");
  EXPECT_THAT(power.operands, ElementsAre("out", "in"));
  EXPECT_STREQ(power.options.at(0).name, "exponent");
}

class PlainC : public Sandbox {
 protected:
  using Numbers = std::vector<std::uint32_t>;

  PlainC() { install("plain"); }

  Device open(const std::string& yaml = {}) const { return Runtime{config(yaml)}.device("plain"); }

  // What `work(stream, out, in)` makes of 0, 1, 2 and 10.
  template <typename Work>
  static Numbers results(const Device& device, Work work) {
    Numbers numbers{0, 1, 2, 10};
    const Buffer out = device.allocate<std::uint32_t>(numbers.size());
    work(device.stream(), out, device.upload(numbers));
    device.stream().download(out, numbers).wait();
    return numbers;
  }

  static Numbers evaluate(const Program& program) {
    return results(program.device(),
                   [&](const Stream& stream, const Buffer& out, const Buffer& in) {
                     stream.launch(program.kernel("evaluate"), {.global = {4}}, out, in);
                   });
  }

  static Numbers power(const Device& device,
                       const std::vector<std::pair<std::string, std::string>>& options = {}) {
    return results(device, [&](const Stream& stream, const Buffer& out, const Buffer& in) {
      stream.run("power", {out, in}, options);
    });
  }
};

TEST_F(PlainC, ItsKernelRunsAndItsOptionTakesEffect) {
  const std::string source = write("curve.poly", "102");
  EXPECT_THAT(evaluate(open().build_file(source)), ElementsAre(1, 3, 9, 201));
  EXPECT_THAT(evaluate(open("backends: {plain: {modulus: 7}}").build_file(source)),
              ElementsAre(1, 3, 2, 5));
}

TEST_F(PlainC, ItsErrorsReachTheUser) {
  expect_parts(failure_of(GANTRY_ERROR_COMPILE, [&] { open().build("x", {}, "bad.poly"); }),
               {"expected up to ten digits"});
  expect_parts(failure_of(GANTRY_ERROR_UNAVAILABLE, [&] { open().build("", {}, "a.cl"); }),
               {"no plugin has a front end for the language 'opencl-c'", path("plugins")});
}

TEST_F(PlainC, ItsOperationRuns) {
  EXPECT_THAT(power(open()), ElementsAre(0, 1, 4, 100));
  EXPECT_THAT(power(open(), {{"exponent", "3"}}), ElementsAre(0, 1, 8, 0));
}

TEST_F(PlainC, AnotherPluginsPassRewritesItsPrograms) {
  install("fake");
  EXPECT_THAT(evaluate(open().build("01", {}, "x.poly")), ElementsAre(0, 1, 2, 10));
  EXPECT_THAT(evaluate(open().build("01", {.defines = {"MORE"}}, "x.poly")),
              ElementsAre(1, 2, 3, 11));
}

TEST_F(PlainC, AnotherDriverOrDeviceCompilesItsProgramsAgain) {
  install("fake");
  const auto entries_after = [&](const std::string& backend) {
    const Device device = Runtime{config("cache: {dir: cache}")}.device(backend);
    device.build("01", {}, "x.poly").kernel("evaluate").max_group_size();
    return std::ranges::count(fs::directory_iterator(path("cache")), ".gantry-cache",
                              [](const auto& entry) { return entry.path().extension(); });
  };
  EXPECT_EQ(entries_after("first:version=1"), 1);
  EXPECT_EQ(entries_after("first:version=1"), 1);
  EXPECT_EQ(entries_after("first:version=2"), 2);
  EXPECT_EQ(entries_after("first:version=2,devices=another"), 3);
}

TEST_F(PlainC, TheConfigSaysWhichPluginServesAnOperation) {
  install("fake");
  EXPECT_THAT(power(open()), ElementsAre(0, 1, 4, 100));
  EXPECT_THAT(power(open("ops: {power: fake}")), ElementsAre(7, 8, 9, 17));
  expect_parts(failure_of(GANTRY_ERROR_NOT_FOUND, [&] { power(open("\nops: {power: fak}")); }),
               {"deploy.yaml:2:", "did you mean 'fake'"});
}

TEST_F(PlainC, TheConfigSetsUpItsMemoryPool) {
  const Device usual = open();
  EXPECT_EQ(usual.step_size(), 1024U);
  EXPECT_EQ(usual.cache_limit(), usual.info().total_memory / 4);
  const Device tuned = open("memory: {step_size: 4KiB, cache_limit: 12.5%}");
  EXPECT_EQ(tuned.step_size(), 4096U);
  EXPECT_EQ(tuned.cache_limit(), tuned.info().total_memory / 8);
  EXPECT_EQ(open("memory: {cache_limit: 2kB}").cache_limit(), 2000U);
}

}  // namespace
}  // namespace gantry::test
