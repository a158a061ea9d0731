// kernels/barriers.cl
#include <algorithm>
#include <numeric>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

// One work-group's input, seen from one of its work-items.
struct InGroup {
  std::span<const std::uint32_t> in;
  std::size_t l;
  std::size_t group;

  std::uint32_t own() const { return in[l]; }
  std::uint32_t opposite() const { return in[in.size() - 1 - l]; }
  std::uint32_t ahead(std::size_t steps) const { return in[(l + steps) % in.size()]; }
  std::uint32_t sum(std::size_t count) const { return std::reduce(in.begin(), in.begin() + count); }
};

// The result of a work-item that writes none.
const std::uint32_t kUnwritten = poisoned<std::uint32_t>(1)[0];

class BarrierTest : public KernelTest {
 protected:
  using Reference = std::uint32_t (*)(const InGroup&);

  // Groups of one work-item, of a vector or two and a part, and of several whole vectors.
  template <typename... Values>
  void expect_groups(const std::string& name, Reference reference, const Values&... more) const {
    for (const std::size_t size : {1, 37, 128}) {
      const Words in = random_words(6 * size);
      Words out = poisoned<std::uint32_t>(in.size());
      run(kernel("barriers.cl", name), {{in.size()}, {size}}, out, in, more...);
      EXPECT_TRUE(same(out, per_group(in, size, reference))) << "in groups of " << size;
    }
  }

  static Words per_group(const Words& in, std::size_t size, Reference reference) {
    return tabulate<std::uint32_t>(in.size(), [&](std::size_t i) {
      return reference({std::span(in).subspan(i - i % size, size), i % size, i / size});
    });
  }
};

std::uint32_t reversed(const InGroup& g) { return g.opposite(); }

GANTRY_CONFORMANCE_SUITE(Barriers, BarrierTest);

TEST_P(Barriers, OrderLocalMemory) { expect_groups("reverse", reversed); }
TEST_P(Barriers, OrderGlobalMemory) { expect_groups("reverse_through_global_memory", reversed); }

TEST_P(Barriers, OrderALocalScalar) {
  expect_groups("broadcast", [](const InGroup& g) { return g.in.back() - g.in.front(); });
}

TEST_P(Barriers, InAHelperCalledTwice) {
  expect_groups("sums_in_helper", [](const InGroup& g) -> std::uint32_t {
    const std::size_t size = g.in.size();
    return g.sum(size) + 3 * size * (size - 1) / 2;
  });
}

TEST_P(Barriers, InALoopThatSwapsPointers) {
  expect_groups("scan_with_swapped_pointers", [](const InGroup& g) { return g.sum(g.l + 1); });
}

TEST_P(Barriers, InALoopThatALocalFlagEnds) {
  expect_groups("sort_until_flag_is_clear", [](const InGroup& g) {
    Words sorted(g.in.begin(), g.in.end());
    std::nth_element(sorted.data(), &sorted[g.l], sorted.data() + sorted.size());
    return sorted[g.l];
  });
}

TEST_P(Barriers, KeepValuesOfEveryType) {
  expect_groups("values_live_across", [](const InGroup& g) {
    const std::uint32_t x = g.own(), odd = x & 1;
    return g.ahead(1) + static_cast<std::int8_t>(x) + odd + (x >> 10) + x % 8 * (x % 5) +
           (odd != 0 ? g.in.front() : x) + x;
  });
}

TEST_P(Barriers, KeepPrivateArrays) {
  expect_groups("private_array_lives_across",
                [](const InGroup& g) { return g.ahead(g.own() % 5); });
}

TEST_P(Barriers, InBranchesThatDifferByGroup) {
  expect_groups("in_branches_that_differ_by_group", [](const InGroup& g) {
    if (g.group % 3 != 2) return g.ahead(2 - g.group % 3) + 1;
    return g.group == 2 ? kUnwritten : g.own();
  });
}

TEST_P(Barriers, InNestedLoopsWithBreakAndContinue) {
  expect_groups("in_nested_loops_with_break_and_continue", [](const InGroup& g) {
    const std::size_t last = g.in.front() % 3 + 2;
    return g.ahead(last * (last + 1) / 2 - 1);
  });
}

// Multiples of 3 skip the barrier, and the increment before it.
std::uint32_t opposite_or(std::uint32_t if_skipped, const InGroup& g) {
  return g.own() % 3 == 0 ? if_skipped : g.opposite() + (g.opposite() % 3 != 0 ? 1 : 0);
}

TEST_P(Barriers, AfterAnEarlyReturn) {
  expect_groups("after_early_return", [](const InGroup& g) { return opposite_or(kUnwritten, g); });
}

TEST_P(Barriers, UnderAGuard) {
  expect_groups("under_guard", [](const InGroup& g) { return opposite_or(5, g); });
}

TEST_P(Barriers, AfterAReturnInAHelper) {
  expect_groups("after_return_in_helper", [](const InGroup& g) { return opposite_or(5, g); });
}

// What the work-item `steps` ahead holds once the group has made `trips` trips.
std::uint32_t after_trips(const InGroup& g, std::size_t steps, std::uint32_t trips) {
  trips = std::min(trips, g.ahead(steps) % 5);
  if (trips == 0) return g.ahead(steps);
  return after_trips(g, steps, trips - 1) + after_trips(g, steps + 1, trips - 1);
}

std::uint32_t after_own_trips(const InGroup& g) { return after_trips(g, 0, 5) + g.own() % 5; }

TEST_P(Barriers, InALoopOfDivergentTripCount) {
  expect_groups("in_loop_of_divergent_trip_count", after_own_trips);
}

TEST_P(Barriers, InALoopLeftByReturn) { expect_groups("in_loop_left_by_return", after_own_trips); }

TEST_P(Barriers, WithLocalArguments) {
  const auto reference = [](const InGroup& g) {
    const std::uint32_t x = g.opposite();
    return (x & 0xff) + (x & 0xffff) + ~x + 1 + (x >> 1);
  };
  expect_groups("local_arguments", reference, Local{129}, Local{2048}, Local{2048});
}

TEST_P(Barriers, WithALargeLocalArray) {
  expect_groups("large_array_in_two_dimensions", [](const InGroup& g) -> std::uint32_t {
    return g.own() % 64 * std::size_t{64} + g.l % 64 + g.in.front();
  });
}

TEST_P(Barriers, InGroupsOfAnyShape) {
  const std::uint32_t largest =
      std::min(kernel("barriers.cl", "reverse_in_three_dimensions").max_group_size(),
               device().info().max_group_extent[0]);
  for (const Sizes& shape : {Sizes{3, 1, 1}, Sizes{8, 8, 1}, Sizes{1, 64, 1}, Sizes{17, 3, 2},
                             Sizes{2, 2, 5}, Sizes{largest, 1, 1}}) {
    const std::size_t size = shape[0] * shape[1] * shape[2];
    const Words in = random_words(12 * size);
    Words out = poisoned<std::uint32_t>(in.size());
    run(kernel("barriers.cl", "reverse_in_three_dimensions"),
        {{2 * shape[0], 3 * shape[1], 2 * shape[2]}, shape}, out, in, Local{4 * size});
    EXPECT_TRUE(same(out, per_group(in, size, reversed))) << "in groups of " << size;
  }
}

TEST_P(Barriers, BetweenGuardsOnTheLocalId) {
  expect_groups("guards_on_local_id", [](const InGroup& g) {
    const int l = g.l, other = g.in.size() - 1 - g.l;
    std::uint32_t sum = g.opposite();
    for (int s = -3; s < 140; s += 20) {
      sum += (other < s ? 0x1000001 : 0) + (s < 0 || l <= s ? 0x100 : 0) + (l >= s ? 0x10000 : 0);
    }
    return sum;
  });
}

TEST_P(Barriers, InATiledMatrixProduct) {
  constexpr std::size_t kSize = 21;
  const Words a = random_words(kSize * kSize, 1), b = random_words(a.size(), 2);
  const auto expected = tabulate<std::uint32_t>(a.size(), [&](std::size_t i) {
    std::uint32_t sum = 0;
    for (std::size_t k = 0; k < kSize; ++k)
      sum += a[i / kSize * kSize + k] * b[k * kSize + i % kSize];
    return sum;
  });
  for (const int side : {3, 8}) {
    Words out = poisoned<std::uint32_t>(a.size());
    run(kernel("barriers.cl", "tiled_product"), {{24, 24}, {side, side}}, out, a, b, kSize);
    EXPECT_TRUE(same(out, expected)) << "in groups of " << side << " squared";
  }
}

}  // namespace
}  // namespace gantry::conformance
