// Arrays with more elements than 32 bits can count. They take gigabytes, so they are run only where
// GANTRY_TEST_HUGE is set.
#include <cstdlib>

#include "library_test.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;

struct HugeTest : LibraryTest {
  void SetUp() override {
    if (std::getenv("GANTRY_TEST_HUGE") == nullptr) GTEST_SKIP() << "GANTRY_TEST_HUGE is not set";
    LibraryTest::SetUp();
  }

  std::vector<std::uint64_t> totals(const std::string& operation, std::uint64_t size) const {
    const Buffer out = device().allocate(GANTRY_DTYPE_UINT64, size);
    stream().run(operation, {out, bytes}).wait();
    return out.read<std::uint64_t>();
  }

  std::uint64_t count = (std::uint64_t{1} << 32) + 5003;
  Buffer bytes;
};

GANTRY_CONFORMANCE_SUITE(Huge, HugeTest);

TEST_P(Huge, FillsReachEveryOffset) {
  const std::uint64_t size = std::min(count, device().info().max_allocation);
  bytes = device().allocate(GANTRY_DTYPE_UINT8, size);
  stream().fill(bytes, 1).fill(bytes.view(size - 1, 1), 2).wait();
  EXPECT_THAT(bytes.view(size - 2, 2).read<std::uint8_t>(), ElementsAre(1, 2));
  EXPECT_THAT(totals("histogram", 3), ElementsAre(0, size - 1, 1));
}

TEST_P(Huge, ReduceHistogramSortAndScan) {
  if (device().info().max_allocation < count) count -= std::uint64_t{1} << 31;
  if (device().info().max_allocation < count) GTEST_SKIP() << "the device cannot hold it";
  bytes = device().allocate(GANTRY_DTYPE_UINT8, count);
  stream().fill(bytes, 1).fill(bytes.view(0, 1), 2).fill(bytes.view(count - 1, 1), 0);
  EXPECT_THAT(totals("reduce", 1), ElementsAre(count));
  EXPECT_THAT(totals("histogram", 3), ElementsAre(1, count - 2, 1));

  const Buffer out = device().allocate(GANTRY_DTYPE_UINT8, count);
  stream().run("sort", {out, bytes}).wait();
  EXPECT_THAT(out.view(0, 2).read<std::uint8_t>(), ElementsAre(0, 1));
  EXPECT_THAT(out.view(count - 2, 2).read<std::uint8_t>(), ElementsAre(1, 2));
  stream().copy(bytes, out).run("scan", {bytes, bytes}).wait();
  EXPECT_THAT(bytes.view(count - 2, 2).read<std::uint8_t>(),
              ElementsAre((count - 2) % 256, count % 256));
}

TEST_P(Huge, FloatSumsStayAccurate) {
  constexpr std::uint64_t kCount = 100'000'000;
  const Buffer tenths = device().allocate(GANTRY_DTYPE_FLOAT32, kCount);
  const Buffer sum = device().allocate(GANTRY_DTYPE_FLOAT32, 1);
  stream().fill(tenths, 0.1F).run("reduce", {sum, tenths}).wait();
  EXPECT_NEAR(sum.read<float>().front() / (kCount * double{0.1F}), 1, 1e-6);
}

}  // namespace
}  // namespace gantry::library_test
