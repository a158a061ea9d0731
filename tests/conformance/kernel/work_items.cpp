// kernels/work_items.cl
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

using Triple = std::array<std::uint64_t, 3>;

Triple padded(const Sizes& sizes) {
  Triple result{1, 1, 1};
  for (std::size_t axis = 0; axis < sizes.rank(); ++axis) result[axis] = sizes[axis];
  return result;
}

std::uint64_t volume(const Sizes& sizes) {
  const auto [x, y, z] = padded(sizes);
  return x * y * z;
}

// Of the work-item with that linear index, without the offset.
Triple position_in(const Range& range, std::uint64_t index) {
  const auto [x, y, z] = padded(range.global);
  return {index % x, index / x % y, index / x / y};
}

std::string text_of(const Range& range) {
  const auto text = [](const Sizes& sizes) {
    return fmt::format("{}x{}x{}", sizes[0], sizes[1], sizes[2]);
  };
  return fmt::format("global {}, local {}, offset {}", text(range.global), text(range.local),
                     text(range.offset));
}

// No group is over 128, which every device allows.
const std::vector<Range> kRanges{
    {{1}},
    {{2}},
    {{15}},
    {{17}},
    {{1009}},
    {{4096}},
    {{7}, {1}},
    {{33}, {3}, {5}},
    {{384}, {128}, {1000}},
    {{100}, {}, {7}},
    {{64}, {32}, {0x7ffffff0}},
    {{64}, {32}, {0xfffffff0}},
    {{5}, {}, {std::uint64_t{1} << 40}},
    {{1, 1}},
    {{1, 131}},
    {{37, 11}, {}, {3, 9}},
    {{24, 16}, {8, 8}},
    {{3, 128}, {1, 64}, {0, 2}},
    {{10, 21}, {5, 7}},
    {{2, 3, 5}},
    {{1, 1, 67}, {}, {4, 5, 6}},
    {{34, 9, 4}, {17, 3, 2}, {1, 2, 3}},
    {{4, 8, 12}, {2, 4, 4}},
};

constexpr std::size_t kDescription = 29;

std::vector<std::uint64_t> descriptions(const Range& range, const Triple& local) {
  std::vector<std::uint64_t> all;
  const Triple global = padded(range.global);
  for (std::uint64_t i = 0; i < volume(range.global); ++i) {
    all.push_back(range.global.rank());
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::uint64_t id = position_in(range, i)[axis], offset = range.offset[axis];
      all.insert(all.end(), {id + offset, global[axis], offset, id % local[axis], local[axis],
                             id / local[axis], global[axis] / local[axis]});
    }
    all.insert(all.end(), {0, 1, 0, 0, 1, 0, 1});
  }
  return all;
}

GANTRY_CONFORMANCE_SUITE(WorkItems, KernelTest);

TEST_P(WorkItems, KnowTheirPlace) {
  for (const Range& range : kRanges) {
    SCOPED_TRACE(text_of(range));
    auto out = poisoned<std::uint64_t>(kDescription * volume(range.global));
    run(kernel("work_items.cl", "describe"), range, out);
    // Where Gantry chooses the local size, any that divides the global size will do.
    const Triple local =
        range.local.rank() > 0 ? padded(range.local) : Triple{out[5], out[12], out[19]};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      ASSERT_TRUE(local[axis] != 0 && padded(range.global)[axis] % local[axis] == 0) << local[axis];
    }
    EXPECT_TRUE(same(out, descriptions(range, local)));
  }
}

TEST_P(WorkItems, EachRunsOnce) {
  std::vector<Range> ranges = kRanges;
  ranges.insert(ranges.end(), {{{100'003}}, {{1, 70'001}, {1, 1}}, {{1, 1, 70'001}}});
  for (const Range& range : ranges) {
    Words out(volume(range.global));
    run(kernel("work_items.cl", "visit"), range, out);
    EXPECT_TRUE(same(
        out, tabulate<std::uint32_t>(out.size(),
                                     [&](std::size_t i) {
                                       const auto id = [&](int axis) {
                                         return position_in(range, i)[axis] + range.offset[axis];
                                       };
                                       return id(0) + 1000 * id(1) + 1000000 * id(2) + 1;
                                     })))
        << text_of(range);
  }
}

// CUDA and Vulkan take only 65,535 groups on these axes in one launch.
TEST_P(WorkItems, InMoreGroupsThanOneLaunchTakes) {
  constexpr std::size_t kGroups = 70'001;
  const auto expected =
      tabulate<std::uint32_t>(2 * kGroups, [](std::size_t i) { return i / 2 + kGroups; });
  for (const Range& range : {Range{{1, 2 * kGroups}, {1, 2}}, Range{{2, 1, kGroups}, {2, 1, 1}}}) {
    Words out = poisoned<std::uint32_t>(expected.size());
    run(kernel("work_items.cl", "visit_groups"), range, out);
    EXPECT_TRUE(same(out, expected)) << text_of(range);
  }
}

TEST_P(WorkItems, GuardedInTwoDimensions) {
  constexpr int kWidth = 37, kHeight = 29;
  const auto in = tabulate<int>(std::size_t{kWidth} * kHeight, [](std::size_t i) { return i * i; });
  const auto expected = tabulate<int>(in.size(), [&](std::size_t i) {
    const std::size_t x = i / kHeight, y = i % kHeight;
    return in[y * kWidth + x] + in[y] - in[x];
  });
  for (const Range& range :
       {Range{{kWidth, kHeight}}, Range{{40, 32}, {8, 8}}, Range{{40, 64}, {1, 64}},
        Range{{39, 30}, {3, 5}}, Range{{64, 32}, {32, 4}}}) {
    auto out = poisoned<int>(in.size());
    run(kernel("work_items.cl", "transpose_guarded"), range, out, in, kWidth, kHeight);
    EXPECT_TRUE(same(out, expected)) << text_of(range);
  }
}

TEST_P(WorkItems, TakeTheRequiredGroupSizeWhenGivenNone) {
  Words out = poisoned<std::uint32_t>(48);
  run(kernel("work_items.cl", "required_size"), {.global = {8, 6}}, out);
  EXPECT_TRUE(same(out, Words(48, 42)));
}

TEST_P(WorkItems, ClampedAtTheEdgesOfImagesOfAnyWidth) {
  constexpr int kHeight = 5;
  for (const int width : {1, 3, 16, 17, 18, 34, 150}) {
    const Words in = random_words(std::size_t{kHeight} * width);
    const auto expected = tabulate<std::uint32_t>(in.size(), [&](int i) {
      std::uint32_t hash = 0;
      for (int tap = 0; tap < 15; ++tap) {
        const int x = std::clamp(i % width + tap % 5 - 2, 0, width - 1);
        hash = hash * 31 + in[std::clamp(i / width + tap / 5 - 1, 0, kHeight - 1) * width + x];
      }
      return hash;
    });
    for (const Range& range :
         {Range{{160, 8}}, Range{{160, 8}, {16, 4}}, Range{{160, 8}, {4, 8}}}) {
      Words out = poisoned<std::uint32_t>(in.size());
      run(kernel("work_items.cl", "clamped_filter"), range, out, in, width, kHeight);
      EXPECT_TRUE(same(out, expected)) << "width " << width << ", " << text_of(range);
    }
  }
}

}  // namespace
}  // namespace gantry::conformance
