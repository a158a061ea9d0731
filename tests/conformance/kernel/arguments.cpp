// kernels/arguments.cl
#include <array>
#include <numeric>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

using Ints = std::vector<int>;

constexpr std::size_t kCount = 77;
const Range kEachInt{.global = {kCount}};
const Range kOneItem{.global = {1}};

GANTRY_CONFORMANCE_SUITE(KernelArguments, KernelTest);

TEST_P(KernelArguments, ScalarsOfEveryType) {
  auto out = poisoned<std::int64_t>(9);
  run(kernel("arguments.cl", "scalars"), kOneItem, out, -128, UINT64_MAX - 1, 255, -32768, 1.25f,
      65535, INT64_MIN, INT32_MIN, UINT32_MAX);
  EXPECT_TRUE(same(out, {-128, -2, 255, -32768, 5, 65535, INT64_MIN, INT32_MIN, UINT32_MAX}));
}

TEST_P(KernelArguments, Vectors) {
  std::array<int, 16> wide{};
  std::iota(wide.begin(), wide.end(), 100);
  Ints out = poisoned<int>(7);
  run(kernel("arguments.cl", "vectors"), kOneItem, out, std::array<std::uint8_t, 2>{1, 200},
      std::array{3.0f, 4.0f, 5.0f}, -6, std::array<std::int64_t, 2>{7, std::int64_t{8} << 32},
      wide);
  EXPECT_TRUE(same(out, {200, 3, 5, -6, 8, 100, 115}));
}

TEST_P(KernelArguments, StructThatEachWorkItemChanges) {
  struct {
    std::int8_t tag = -3;
    struct {
      std::int64_t wide = std::int64_t{500} << 32;
      std::int16_t narrow = -40;
    } inner;
    std::array<int, 70> table{};
  } settings;
  std::iota(settings.table.begin(), settings.table.end(), 1000);
  Ints out = poisoned<int>(kCount);
  run(kernel("arguments.cl", "structure"), kEachInt, out, 7, settings, 20000);
  EXPECT_TRUE(same(out, tabulate<int>(kCount, [](int i) {
                     return 1000 + i % 70 + (i % 70 == i % 3 ? i : 0) - 3 + 500 - 40 + 7 + 20000 +
                            i;
                   })));
}

TEST_P(KernelArguments, ConstantBuffer) {
  const Ints table = tabulate<int>(16, [](int i) { return i * i; });
  Ints out = poisoned<int>(kCount);
  run(kernel("arguments.cl", "constant_buffer"), kEachInt, out, table, 5);
  EXPECT_TRUE(same(out, tabulate<int>(kCount, [&](int i) {
                     return table[i % 16] * std::array{1, 10, 100}[i % 3] + 25;
                   })));
}

TEST_P(KernelArguments, BufferThatMayBeNull) {
  const Ints bias = tabulate<int>(kCount, std::identity{});
  Ints out = poisoned<int>(kCount);
  run(kernel("arguments.cl", "optional_buffer"), kEachInt, out, bias);
  EXPECT_TRUE(same(out, bias));
  run(kernel("arguments.cl", "optional_buffer"), kEachInt, out, nullptr);
  EXPECT_TRUE(same(out, Ints(kCount, -1)));
}

// Code that was specialised for distinct buffers must not serve the later launches.
TEST_P(KernelArguments, OneBufferPassedTwice) {
  const Kernel twice = kernel("arguments.cl", "maybe_aliased");
  const GuardedBuffer a(device(), poisoned<int>(kCount)), b(device(), Ints(kCount, 2));
  stream().launch(twice, kEachInt, a.buffer(), b.buffer());
  EXPECT_TRUE(same(a.read<int>(), Ints(kCount, 22)));
  stream().launch(twice, kEachInt, b.buffer(), b.buffer());
  EXPECT_TRUE(same(b.read<int>(), Ints(kCount, 32)));
  stream().launch(twice, kEachInt, b.buffer(), b.buffer().view(0, kCount));
  EXPECT_TRUE(same(b.read<int>(), Ints(kCount, 362)));
}

TEST_P(KernelArguments, ViewsAtAnyAlignment) {
  for (const std::size_t offset : {0, 1, 4, 19}) {
    auto expected = tabulate<std::uint8_t>(256, std::identity{});
    const GuardedBuffer whole(device(), expected);
    const std::size_t out = offset, in = 128 + 2 * offset;
    stream().launch(kernel("arguments.cl", "increment_bytes"), kEachInt,
                    whole.buffer().view(out, kCount), whole.buffer().view(in, kCount));
    for (std::size_t i = 0; i < kCount; ++i) expected[out + i] = expected[in + i] + 1;
    EXPECT_TRUE(same(whole.read<std::uint8_t>(), expected)) << "at offset " << offset;
  }
}

TEST_P(KernelArguments, ScalarThatChangesBetweenLaunches) {
  for (const int value : {0, 1, -1, 1, 64}) {
    Ints out = poisoned<int>(kCount);
    run(kernel("arguments.cl", "fill"), kEachInt, out, value);
    EXPECT_TRUE(same(out, Ints(kCount, value)));
  }
}

TEST_P(KernelArguments, PassedOnToAnotherKernel) {
  Ints out = poisoned<int>(kCount);
  run(kernel("arguments.cl", "calls_kernel"), kEachInt, out);
  EXPECT_TRUE(same(out, Ints(kCount, 5)));
}

TEST_P(KernelArguments, Unused) {
  Ints out(kCount, 3);
  run(kernel("arguments.cl", "does_nothing"), kEachInt, out);
  EXPECT_TRUE(same(out, Ints(kCount, 3)));
}

TEST_P(KernelArguments, WithNamesThatOtherLanguagesReserve) {
  Ints out = poisoned<int>(2);
  run(kernel("arguments.cl", "template"), {{2}, {2}}, out, 1000, 20000, 300000);
  EXPECT_TRUE(same(out, {321125, 321225}));
  run(kernel("arguments.cl", "memset"), {{2}}, out);
  EXPECT_TRUE(same(out, {8, 8}));
}

}  // namespace
}  // namespace gantry::conformance
