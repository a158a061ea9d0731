// What holds for every operation: versions, pins, and operands that overlap.
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "gantry/operation.hpp"
#include "library_test.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;

GANTRY_CONFORMANCE_SUITE(Overlap, LibraryTest);

TEST_P(Overlap, AnOutputMayBeItsOwnInput) {
  const auto values = random_values<float>(67ULL * 67, -3, 3);
  const Values plain(values, {67, 67});
  const Array array(device().upload(values), plain.shape);
  stream().run("matmul", {array, array, array});
  const auto square = run<float>("matmul", plain.shape, {plain, plain});
  EXPECT_TRUE(same(array.buffer.read<float>(), square));
  stream().run("transpose", {array, array});
  EXPECT_TRUE(same(array.buffer.read<float>(),
                   run<float>("transpose", plain.shape, {{square, plain.shape}})));
}

TEST_P(Overlap, AnOutputMayBeShiftedOverItsInput) {
  constexpr std::size_t kCount = 100'000;
  std::vector<float> values(kCount + 1);
  std::iota(values.begin(), values.end(), 0.0F);
  const Buffer whole = device().upload(values);
  stream().run("convert", {whole.view(1, kCount), whole.view(0, kCount)});
  std::shift_right(values.begin(), values.end(), 1);
  EXPECT_TRUE(same(whole.read<float>(), values));
}

// Code that is made for buffers which are aligned and apart must not meet others.
TEST_P(Overlap, OneRequestMayMeetOperandsThatLieInEveryWay) {
  constexpr std::size_t kCount = 5000;
  const auto values = random_values<int>(3 * kCount, -9, 9);
  using Places = std::pair<std::size_t, std::size_t>;
  for (const auto& [to, from] : {Places{0, 5120}, Places{5120, 64}, Places{1, 5123}, Places{64, 64},
                                 Places{64, 32}, Places{3, 3}, Places{9984, 0}}) {
    const Buffer whole = device().upload(values);
    stream().run("scan", {whole.view(to, kCount), whole.view(from, kCount)});
    std::vector<int> expected = values;
    std::partial_sum(&values[from], &values[from + kCount], &expected[to]);
    EXPECT_TRUE(same(whole.read<int>(), expected)) << "to " << to << " from " << from;
  }
}

GANTRY_CONFORMANCE_SUITE(InGraphs, LibraryTest);

TEST_P(InGraphs, OperationsGiveWhatTheyDoOnAStream) {
  if (!builds_quickly()) GTEST_SKIP();
  const Shape shape{163, 163};
  constexpr std::uint64_t kCount = 163ULL * 163;
  const Array pixels(device().upload(random_values<std::uint8_t>(kCount, 0, 3)), shape);
  const Array weights(device().upload(random_values<float>(9, -1, 1)), {3, 3});
  const auto queue = [&](const auto& where, const auto& make_temporary) {
    const Array floats(make_temporary(), shape);
    const Array filtered(make_temporary(), shape);
    const Array turned(make_temporary(), shape);
    Buffer out = device().allocate<float>(kCount);
    where.run("convert", {floats, pixels}, {{"offset", "-1"}});
    where.run("convolve", {filtered, floats, weights});
    where.run("transpose", {turned, filtered});
    where.run("matmul", {out, turned, filtered});
    return out;
  };
  const Buffer direct = queue(stream(), [&] { return device().allocate<float>(kCount); });
  const Graph graph = device().graph();
  const Buffer replayed = queue(graph, [&] { return graph.temporary<float>(kCount); });
  stream().replay(graph).replay(graph);
  EXPECT_TRUE(replayed.read<float>() == direct.read<float>());
}

struct Versions : testing::Test {
  static Device open(const std::string& config) {
    return Runtime(Config::from_yaml(config)).device("cpu");
  }

  static std::vector<VersionInfo> matmul_versions(const Device& device) {
    const std::vector<OperationInfo> operations = list_operations(device);
    std::vector<VersionInfo> versions =
        std::ranges::find(operations, "matmul", &OperationInfo::name)->versions;
    std::erase_if(versions, [](const VersionInfo& version) { return version.name == "cublas"; });
    return versions;
  }

  static std::string server(const Device& device, gantry_dtype dtype, std::uint64_t side) {
    const Array matrix(device.allocate(dtype, side * side), {side, side});
    return serving_version(device, "matmul", {matrix, matrix, matrix});
  }

  void SetUp() override {
    if (!Runtime().is_usable("cpu")) GTEST_SKIP() << "there is no cpu backend";
    const VersionInfo first = matmul_versions(open("{}")).front();
    if (!first.reason.empty()) GTEST_SKIP() << first.reason;
  }
};

MATCHER_P3(IsVersion, name, status, reason, "") {
  return arg.name == name && arg.status == status && arg.reason == reason;
}

TEST_F(Versions, TheLibraryTakesWhatAFasterVersionDeclines) {
  const Device device = open("{}");
  EXPECT_THAT(matmul_versions(device),
              ElementsAre(IsVersion("openblas", GANTRY_VERSION_SERVES, ""),
                          IsVersion("library", GANTRY_VERSION_STANDS_BY, "")));
  EXPECT_EQ(server(device, GANTRY_DTYPE_COMPLEX64, 512), "openblas");
  EXPECT_EQ(server(device, GANTRY_DTYPE_INT32, 512), "library");
  EXPECT_EQ(server(device, GANTRY_DTYPE_FLOAT32, 8), "library");
}

TEST_F(Versions, APinLeavesOnlyOne) {
  const Device portable = open("ops: {matmul: library}");
  EXPECT_THAT(matmul_versions(portable),
              ElementsAre(IsVersion("openblas", GANTRY_VERSION_UNAVAILABLE,
                                    "the config's ops asks for 'library'"),
                          IsVersion("library", GANTRY_VERSION_SERVES, "")));
  EXPECT_EQ(server(portable, GANTRY_DTYPE_COMPLEX64, 512), "library");

  const Device tuned = open("ops: {matmul: openblas}");
  EXPECT_EQ(server(tuned, GANTRY_DTYPE_FLOAT32, 8), "openblas");
  EXPECT_ERROR(UNSUPPORTED, "openblas: it has no int32", server(tuned, GANTRY_DTYPE_INT32, 8));
}

TEST_F(Versions, OpenBlasWorksInAChildOfFork) {
  const Device device = open("{ops: {matmul: openblas}, backends: {cpu: {num_threads: 3}}}");
  const Array ones(device.upload(std::vector<float>(200ULL * 200, 1)), {200, 200});
  const auto is_right = [&] {
    const Buffer out = device.allocate<float>(ones.buffer.size());
    device.stream().run("matmul", {out, ones, ones});
    return out.read<float>() == std::vector<float>(out.size(), 200);
  };
  EXPECT_TRUE(is_right());
  const pid_t child = fork();
  if (child == 0) _exit(is_right() ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST_F(Versions, AWrongPinNamesTheRightOnes) {
  EXPECT_ERROR(
      NOT_FOUND,
      "operation 'matmul' has no version 'openbals' for backend 'cpu', only openblas, library; "
      "did you mean 'openblas'?",
      server(open("ops: {matmul: openbals}"), GANTRY_DTYPE_FLOAT32, 8));
}

}  // namespace
}  // namespace gantry::library_test
