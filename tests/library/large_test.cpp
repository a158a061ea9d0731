// Operands of more than 2^32 elements. They hold ones, but for a mark at the very end. They take
// gigabytes, so they are run only where GANTRY_TEST_HUGE is set.
#include <cstdlib>

#include "library_test.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;

struct LargeTest : LibraryTest {
  static constexpr std::uint64_t kRows = 65537;
  static constexpr std::uint64_t kColumns = 65539;
  static constexpr std::uint64_t kCount = kRows * kColumns;

  void SetUp() override {
    if (std::getenv("GANTRY_TEST_HUGE") == nullptr) GTEST_SKIP() << "GANTRY_TEST_HUGE is not set";
    LibraryTest::SetUp();
    if (IsSkipped()) return;
    if (device().info().max_allocation < kCount) GTEST_SKIP() << "the device cannot hold it";
    in = filled(kCount, 1);
    stream().fill(in.view(kCount - 2, 1), 7);
  }

  Buffer filled(std::uint64_t count, int value) const {
    Buffer buffer = device().allocate<std::uint8_t>(count);
    stream().fill(buffer, value);
    return buffer;
  }

  static std::vector<std::uint8_t> three_up_to(const Buffer& buffer, std::uint64_t end) {
    return buffer.view(end - 3, 3).read<std::uint8_t>();
  }

  Buffer in;
};

GANTRY_CONFORMANCE_SUITE(Large, LargeTest);

TEST_P(Large, FillsReachTheEnd) {
  for (const std::uint64_t end : {4ULL, 1ULL << 31, (1ULL << 32) + 1}) {
    EXPECT_THAT(three_up_to(in, end), ElementsAre(1, 1, 1)) << end;
  }
  EXPECT_THAT(three_up_to(in, kCount), ElementsAre(1, 7, 1));
}

TEST_P(Large, EachOperationReachesTheEnd) {
  const Buffer out = filled(kCount, 0);
  const Array matrix(in, {kRows, kColumns});
  stream().run("convert", {out, in}, {{"scale", "3"}});
  EXPECT_THAT(three_up_to(out, kCount), ElementsAre(3, 21, 3));

  stream().run("transpose", {out, matrix});
  EXPECT_THAT(three_up_to(out, kCount - kRows + 1), ElementsAre(1, 7, 1));

  stream().run("convolve", {out, matrix, {filled(9, 1), {3, 3}}});
  EXPECT_THAT(three_up_to(out, kCount), ElementsAre(12, 12, 10));

  // Each row adds up to 3, modulo 256.
  stream().run("matmul", {out.view(0, kRows), matrix, filled(kColumns, 1)});
  EXPECT_THAT(three_up_to(out, kRows), ElementsAre(3, 3, 9));
  stream().run("matmul",
               {out.view(0, kRows * 32), matrix, {filled(kColumns * 32, 1), {kColumns, 32}}});
  EXPECT_THAT(three_up_to(out, kRows * 32 - 30), ElementsAre(3, 9, 9));
}

}  // namespace
}  // namespace gantry::library_test
