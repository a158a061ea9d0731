// kernels/large_ranges.cl
#include "gantry/plugin/compiler.h"
#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

using Pixels = std::vector<std::uint8_t>;

constexpr std::size_t kLargeRange = GANTRY_LARGE_RANGE_ITEMS;

template <typename T>
std::vector<T> scrambled(std::size_t count) {
  return tabulate<T>(count, [](std::uint64_t i) { return i * 0x9e37'79b9'7f4a'7c15 >> 23; });
}

class LargeRangeTest : public KernelTest {
 protected:
  Kernel named(const char* name) const { return kernel("large_ranges.cl", name); }

  // The kernel adds to its output, so a work-item that runs twice shows.
  template <typename T>
  void expect_scaled(const char* name, const Range& range, std::size_t n) const {
    const std::size_t end = range.offset[0] + range.global[0];
    const auto in = scrambled<T>(end + 40);
    std::vector<T> out(in.size(), 1);
    run(named(name), range, out, in, static_cast<int>(n));
    const auto expected = tabulate<T>(out.size(), [&](std::size_t i) {
      return i >= range.offset[0] && i < std::min(n, end) ? 1 + in[i] * 3 + i : 1;
    });
    EXPECT_TRUE(same(out, expected)) << name << " from " << range.offset[0] << " to " << end;
  }

  // `pixel(in, is_border, pitch, channel)` gives a byte. With an odd pitch, some rows are aligned.
  template <typename Reference>
  void expect_image(const char* name, int channels, Reference pixel) const {
    constexpr int kWidth = 1003, kHeight = 1024;
    for (const auto& [pitch, range] : {std::pair{1008, Range{{1024, kHeight}, {16, 8}}},
                                       std::pair{1005, Range{{1031, kHeight}}}}) {
      const Pixels in = scrambled<std::uint8_t>(std::size_t{kHeight} * pitch * channels);
      Pixels out = poisoned<std::uint8_t>(in.size());
      Pixels expected = out;
      for (int i = 0; i < kHeight * pitch * channels; ++i) {
        const int x = i / channels % pitch, y = i / channels / pitch;
        if (x < kWidth)
          expected[i] = pixel(&in[i], x == 0 || x == kWidth - 1 || y == 0, pitch, i % channels);
      }
      run(named(name), range, out, in, kWidth, pitch);
      EXPECT_TRUE(same(out, expected)) << "pitch " << pitch;
    }
  }
};

GANTRY_CONFORMANCE_SUITE(LargeRanges, LargeRangeTest);

TEST_P(LargeRanges, StopAtAGuardInTheMiddleOfARow) {
  const Range range{{kLargeRange + 64}};
  expect_scaled<std::uint8_t>("scale_uchar", range, kLargeRange + 7);
  expect_scaled<std::uint16_t>("scale_ushort", range, kLargeRange + 7);
  expect_scaled<std::uint32_t>("scale_uint", range, kLargeRange + 7);
  expect_scaled<std::uint64_t>("scale_ulong", range, kLargeRange + 7);
}

TEST_P(LargeRanges, RunExactlyTheWorkItemsOfARaggedOrOffsetRange) {
  for (const Range& range :
       {Range{{kLargeRange + 7}}, Range{{kLargeRange + 2}, {3}}, Range{{kLargeRange + 7}, {}, {32}},
        Range{{kLargeRange + 7}, {}, {5}}}) {
    expect_scaled<std::uint8_t>("scale_uchar", range, 2 * kLargeRange);
  }
}

TEST_P(LargeRanges, TakeUnalignedViews) {
  const Pixels in = scrambled<std::uint8_t>(kLargeRange + 16);
  for (const auto& [to, from] : {std::pair{16, 3}, std::pair{1, 16}}) {
    const GuardedBuffer out(device(), Pixels(in.size()));
    device()
        .stream()
        .launch(named("scale_uchar"), {.global = {kLargeRange}}, out.buffer().view(to, kLargeRange),
                device().upload(in).view(from, kLargeRange), static_cast<int>(kLargeRange))
        .wait();
    Pixels expected(in.size());
    for (std::size_t i = 0; i < kLargeRange; ++i)
      expected[to + i] = in[from + i] * std::size_t{3} + i;
    EXPECT_TRUE(same(out.read<std::uint8_t>(), expected));
  }
}

TEST_P(LargeRanges, BranchOnDataThatIsReadBackwards) {
  for (const std::size_t n : {kLargeRange, kLargeRange + 9}) {
    const Pixels in = scrambled<std::uint8_t>(n);
    Pixels out = poisoned<std::uint8_t>(n);
    run(named("threshold_reversed"), {.global = {n}}, out, in);
    EXPECT_TRUE(same(out, tabulate<std::uint8_t>(
                              n, [&](std::size_t i) { return in[n - 1 - i] > 99 ? 255 : in[i]; })));
  }
}

TEST_P(LargeRanges, WriteChannelsInRowsOfAnyPitch) {
  expect_image("rotate_channels", 3, [](const std::uint8_t* in, bool, int, int channel) {
    return in[(channel + 1) % 3 - channel];
  });
}

TEST_P(LargeRanges, ReadNeighboursInsideABorder) {
  expect_image("differences", 1, [](const std::uint8_t* in, bool is_border, int pitch, int) {
    return is_border ? 0 : in[1] - in[-1] + 2 * in[-pitch];
  });
}

}  // namespace
}  // namespace gantry::conformance
