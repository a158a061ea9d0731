// kernels/atomics.cl. The order of atomics is free, so these check what holds in every order.
#include <algorithm>
#include <bit>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

constexpr std::size_t kGroupSize = 75;
constexpr std::size_t kGroupCount = 60;
constexpr std::size_t kItems = kGroupSize * kGroupCount;
const Range kContended{{kItems}, {kGroupSize}};

const Words kInitialCells{10, 20, 30, 40, 50, 60, 70, 0xf0000000, 90, 100, 0x20000, 0xffffffff};

Words apply_all(std::span<const std::uint32_t> in) {
  Words cells = kInitialCells;
  for (const std::uint32_t x : in) {
    if (x % 2 != 0) continue;
    const auto value = static_cast<std::int32_t>(x);
    cells[0] += value >> 12;
    cells[1] -= value >> 12;
    cells[2] += 3;
    cells[3] += 1;
    cells[4] -= 1;
    cells[5] = std::min(static_cast<std::int32_t>(cells[5]), value);
    cells[6] = std::max(static_cast<std::int32_t>(cells[6]), value);
    cells[7] = std::min(cells[7], x);
    cells[8] = std::max(cells[8], x);
    cells[9] ^= x;
    cells[10] |= 1u << (x & 14);
    cells[11] &= ~(1u << (x & 14));
  }
  return cells;
}

template <typename T>
std::vector<T> sorted(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values;
}

class AtomicTest : public KernelTest {
 protected:
  void SetUp() override {
    KernelTest::SetUp();
    if (IsSkipped()) return;
    GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_ATOMICS);
  }

  const Words in = random_words(kItems);
};

GANTRY_CONFORMANCE_SUITE(Atomics, AtomicTest);

TEST_P(Atomics, AnOperandMayBeTheBitsOfAComputedFloat) {
  Words expected{0, 0};
  for (const std::uint32_t x : in) {
    const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(x % 4096) + 0.5f);
    expected = {std::max(expected[0], bits), expected[1] ^ bits};
  }
  Words cells{0, 0};
  run(kernel("atomics.cl", "combine_float_bits"), kContended, cells, in);
  EXPECT_TRUE(same(cells, expected));
}

TEST_P(Atomics, EveryOperationInGlobalMemory) {
  Words cells = kInitialCells;
  run(kernel("atomics.cl", "all_global"), kContended, cells, in);
  EXPECT_TRUE(same(cells, apply_all(in)));
}

TEST_P(Atomics, EveryOperationInLocalMemory) {
  Words cells, expected;
  for (std::size_t first = 0; first < kItems; first += kGroupSize) {
    std::ranges::copy(kInitialCells, std::back_inserter(cells));
    std::ranges::copy(apply_all({&in[first], kGroupSize}), std::back_inserter(expected));
  }
  run(kernel("atomics.cl", "all_local"), kContended, cells, in);
  EXPECT_TRUE(same(cells, expected));
}

TEST_P(Atomics, IncrementsHandOutEachTicketOnce) {
  Words tickets = poisoned<std::uint32_t>(kItems), counters(5);
  run(kernel("atomics.cl", "tickets"), kContended, tickets, counters, in);
  std::vector<Words> by_counter(counters.size());
  for (std::size_t i = 0; i < kItems; ++i) by_counter[in[i] % 5].push_back(tickets[i]);
  for (std::size_t c = 0; c < counters.size(); ++c) {
    ASSERT_EQ(counters[c], by_counter[c].size());
    EXPECT_TRUE(same(sorted(by_counter[c]), tabulate<std::uint32_t>(counters[c], std::identity{})));
  }
}

TEST_P(Atomics, AdditionsReserveRangesThatDoNotOverlap) {
  Words expected;
  for (std::uint32_t i = 0; i < kItems; ++i) expected.insert(expected.end(), in[i] % 4, i);
  Words slots = poisoned<std::uint32_t>(expected.size()), total(1);
  run(kernel("atomics.cl", "reserve"), kContended, slots, total, in);
  EXPECT_EQ(total[0], expected.size());
  EXPECT_TRUE(same(sorted(slots), expected));
}

TEST_P(Atomics, HistogramWithManyAndFewCollisions) {
  for (const std::size_t bin_count : {1, 3, 256}) {
    Words bins(bin_count), expected(bin_count);
    for (std::uint32_t x : in) {
      for (; x != 0; x >>= 8) ++expected[x % bin_count];
    }
    run(kernel("atomics.cl", "histogram"), kContended, bins, in, Local{4 * bin_count}, bin_count);
    EXPECT_TRUE(same(bins, expected));
  }
}

TEST_P(Atomics, ExchangesLoseNoValue) {
  auto previous = poisoned<int>(kItems);
  auto previous_real = poisoned<float>(kItems);
  std::vector<int> cell{kItems};
  std::vector<float> real_cell{kItems};
  run(kernel("atomics.cl", "exchange"), kContended, previous, cell, previous_real, real_cell);
  previous.push_back(cell[0]);
  previous_real.push_back(real_cell[0]);
  EXPECT_TRUE(same(sorted(previous), tabulate<int>(kItems + 1, std::identity{})));
  EXPECT_TRUE(same(sorted(previous_real), tabulate<float>(kItems + 1, std::identity{})));
}

TEST_P(Atomics, CompareExchangeElectsOneWinner) {
  auto seen = poisoned<int>(kItems);
  std::vector<int> winner{-1};
  run(kernel("atomics.cl", "elect"), kContended, seen, winner);
  std::vector<int> expected(kItems, winner[0]);
  expected.at(winner[0]) = -1;
  EXPECT_TRUE(same(seen, expected));
}

// The sums are whole numbers, so they are exact in any order.
TEST_P(Atomics, CompareExchangeLoopAddsFloats) {
  std::vector<float> expected(3);
  for (const std::uint32_t x : in) expected[x % 3] += x % 16;
  Words sums(3);
  run(kernel("atomics.cl", "add_floats"), kContended, sums, in);
  EXPECT_TRUE(
      same(tabulate<float>(3, [&](int i) { return std::bit_cast<float>(sums[i]); }), expected));
}

}  // namespace
}  // namespace gantry::conformance
