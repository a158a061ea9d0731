// What running work-items in vector lanes could get wrong, beyond what results alone show.
#include <fmt/core.h>
#include <sys/mman.h>
#include <xmmintrin.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "common/expect_error.hpp"
#include "gantry/gantry.hpp"

namespace gantry::cpu {
namespace {

// A page between two that fault.
class FencedPage {
 public:
  static constexpr std::size_t kBytes = 4096;

  FencedPage() { mprotect(data(), kBytes, PROT_READ | PROT_WRITE); }
  ~FencedPage() { munmap(pages_, 3 * kBytes); }
  FencedPage(const FencedPage&) = delete;
  FencedPage& operator=(const FencedPage&) = delete;

  std::uint8_t* data() const { return static_cast<std::uint8_t*>(pages_) + kBytes; }
  Buffer on(const Device& device) const {
    return device.wrap({{"pointer", data()}}, GANTRY_DTYPE_NONE, kBytes);
  }

 private:
  void* pages_ = mmap(nullptr, 3 * kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

class CpuLanes : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const std::string backend = std::string{"cpu:isa="} + GetParam();
    if (!runtime.is_usable(backend)) GTEST_SKIP() << "the processor lacks " << GetParam();
    device = runtime.device(backend);
  }

  Runtime runtime;
  Device device;
};

INSTANTIATE_TEST_SUITE_P(, CpuLanes, testing::Values("baseline", "avx2", "avx512"));

// Positions that are close and in order are served by wide loads, up to the very end of the page.
TEST_P(CpuLanes, ResamplingReadsOnlyItsOwnPages) {
  constexpr int kItems = 333;
  for (const auto& [type, size] : {std::pair{"uchar", 1}, {"ushort", 2}, {"uint", 4}}) {
    const Kernel resample = device
                                .build(fmt::format(R"(
        kernel void resample(global uint* out, const global {}* in, float first, float step) {{
          int i = first + step * get_global_id(0);
          out[get_global_id(0)] = (uchar)in[i] << 8 | (uchar)in[i + 1];
        }})",
                                                   type))
                                .kernel("resample");
    const FencedPage page;
    const int count = static_cast<int>(FencedPage::kBytes) / size;
    for (int i = 0; i < count; ++i) page.data()[std::ptrdiff_t{i} * size] = i * 7 % 251;
    const Buffer out = device.allocate<std::uint32_t>(kItems);
    for (const float step : {0.25F, 1.0F, 1.875F, 2.0F, 2.125F, -1.0F}) {
      const float first = static_cast<float>(count - 2) - std::max(step, 0.0F) * (kItems - 1);
      device.stream().launch(resample, {.global = {kItems}}, out, page.on(device), first, step);
      for (float position = first; const std::uint32_t pair : out.read<std::uint32_t>()) {
        const auto i = static_cast<unsigned>(position);
        ASSERT_EQ(pair, (i * 7 % 251) << 8 | (i + 1) * 7 % 251) << type << " by " << step;
        position += step;
      }
    }
  }
}

// Work-item `i` increments element (i - 5) * pitch, or its mirror image, if that is in the page.
TEST_P(CpuLanes, InactiveLanesAndGapsTouchNoMemory) {
  for (const auto& [type, size] : {std::pair{"uchar", 1}, std::pair{"uint", 4}}) {
    for (const int pitch : {1, -1, 3, 7}) {
      const int count = static_cast<int>(FencedPage::kBytes) / size;
      const int start = pitch > 0 ? (count - 1) % pitch : count - 1;
      const std::string source = fmt::format(R"(
          kernel void touch(global {}* data) {{
            uint at = {} + ((uint)get_global_id(0) - 5) * {};
            if (at < {}) data[at]++;
          }})",
                                             type, start, pitch, count);
      const FencedPage page;
      const Kernel touch = device.build(source).kernel("touch");
      device.stream().launch(touch, {.global = {count + 70}}, page.on(device)).wait();
      for (int i = 0; i < count; ++i) {
        ASSERT_EQ(page.data()[std::ptrdiff_t{i} * size], (i - start) % pitch == 0) << source << i;
      }
    }
  }
}

// Each index is mostly consecutive or mostly flat, and here is often neither.
TEST_P(CpuLanes, WrongGuessesAboutStridesGiveRightResults) {
  const Program program = device.build(R"(
      kernel void look_up(global int* out, global const int* table, int start, int n) {
        int i = (int)((uint)start + (uint)get_global_id(0));
        global int* row = out + get_global_id(0) * 6;
        row[0] = table[clamp(i, 0, n)];
        row[1] = table[i % n + n];
        row[2] = table[i & n];
        row[3] = table[(i / n) & 1023];
        row[4] = table[min((uint)i, (uint)n)];
        row[5] = table[i < 0 || i > n ? 0 : i];
      })");
  std::vector<int> identity(1024);
  std::iota(identity.begin(), identity.end(), 0);
  const Buffer table = device.upload(identity);
  constexpr int kItems = 300;
  const Buffer out = device.allocate<int>(std::size_t{kItems} * 6);
  for (const int start : {0, -101, INT32_MAX - 150}) {
    for (const int n : {1, 74, 127, 200}) {
      std::vector<int> expected;
      for (unsigned id = 0; id < kItems; ++id) {
        const unsigned u = static_cast<unsigned>(start) + id;
        const int i = static_cast<int>(u);
        const int least = static_cast<int>(std::min<unsigned>(u, n));
        expected.insert(expected.end(), {std::clamp(i, 0, n), i % n + n, i & n, (i / n) & 1023,
                                         least, i < 0 || i > n ? 0 : i});
      }
      device.stream().launch(program.kernel("look_up"), {.global = {kItems}}, out, table, start, n);
      ASSERT_EQ(out.read<int>(), expected) << "from " << start << " with n = " << n;
    }
  }
}

// Memory runs along y here, or x is short, so the lanes do not lie along x.
TEST_P(CpuLanes, IdsAndSizesStayRightOnWhicheverAxisLanesLie) {
  const Program program = device.build(R"(
      #define PLACE (get_global_id(2) - 3) * get_global_size(0) * get_global_size(1) + \
                    (get_global_id(0) - 1) * get_global_size(1) + get_global_id(1) - 2
      kernel void flat(global int* out) {
        out[PLACE] = get_global_id(0) + 100 * get_global_id(1) + 10000 * get_global_id(2);
      }
      kernel void grouped(global int* out) {
        int id[3];
        for (int axis = 0; axis < 3; axis++) {
          id[axis] = get_global_offset(axis) + get_group_id(axis) * get_local_size(axis) + get_local_id(axis);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[PLACE] = id[0] + 100 * id[1] + 10000 * id[2];
      })");
  using Axes = std::array<int, 3>;
  for (const auto& [global, local] : {std::pair<Axes, Axes>{{20, 72, 2}, {10, 24, 1}},
                                      {{3, 70, 1}, {1, 35, 1}},
                                      {{2, 3, 80}, {2, 1, 16}}}) {
    std::vector<int> expected;
    for (int i = 0; i < global[0] * global[1] * global[2]; ++i) {
      const int row = i / global[1];
      expected.push_back(row % global[0] + 1 + 100 * (i % global[1] + 2) +
                         10000 * (row / global[0] + 3));
    }
    const Range range{.global = {global[0], global[1], global[2]},
                      .local = {local[0], local[1], local[2]},
                      .offset = {1, 2, 3}};
    for (const char* name : {"flat", "grouped"}) {
      const Buffer out = device.upload(std::vector<int>(expected.size()));
      device.stream().launch(program.kernel(name), range, out);
      EXPECT_EQ(out.read<int>(), expected) << name << ' ' << global[0];
    }
  }
}

TEST_P(CpuLanes, LongDivisionByOneDivisorIsExact) {
  const Kernel divide = device
                            .build(R"(
      kernel void divide(global long4* out, global const long* in, long by) {
        long x = in[get_global_id(0)];
        out[get_global_id(0)] = (long4)(x / by, x % by, (ulong)x / (ulong)by, (int)x / (int)(by | 1));
      })")
                            .kernel("divide");
  std::vector<std::int64_t> numbers{INT64_MAX, INT64_MIN + 1, 1000003, -7};
  std::mt19937_64 random{1};
  while (numbers.size() < 200)
    numbers.push_back(static_cast<std::int64_t>(random() | 2) >> random() % 60);
  const Buffer in = device.upload(numbers);
  const Buffer out = device.allocate<std::int64_t>(4 * numbers.size());
  for (const std::int64_t by : numbers) {
    if (by == 0) continue;
    std::vector<std::int64_t> expected;
    for (const std::int64_t x : numbers) {
      const std::uint64_t as_unsigned =
          static_cast<std::uint64_t>(x) / static_cast<std::uint64_t>(by);
      expected.insert(expected.end(), {x / by, x % by, static_cast<std::int64_t>(as_unsigned),
                                       static_cast<int>(x) / static_cast<int>(by | 1)});
    }
    device.stream().launch(divide, {.global = {numbers.size()}}, out, in, by);
    ASSERT_EQ(out.read<std::int64_t>(), expected) << by;
  }
}

// Long enough to be cut into functions, with values, a private array and a mask that cross the
// cuts.
TEST_P(CpuLanes, ALongKernelGivesWhatItsLoopedFormDoes) {
  constexpr int kSteps = 40;
  std::string steps;
  for (int k = 0; k < kSteps; ++k) steps += fmt::format("STEP({})", k);
  const Program program = device.build(fmt::format(R"(
      #define STEP(k) if (x & 1) x = x * 3 + in[(x >> 8) % 64]; else kept[x % 5] += k; \
                      for (uint j = 0; j < x % 3; j++) x ^= kept[j] + 1; \
                      if (SHARES && k % 8 == 0) {{ tile[i] = x; barrier(CLK_LOCAL_MEM_FENCE); \
                                                 x += tile[69 - i]; barrier(CLK_LOCAL_MEM_FENCE); }}
      #define KERNEL(name, steps) kernel void name(global uint* out, global const uint* in, int n) {{ \
          local uint tile[70]; uint i = get_global_id(0), x = i, kept[5] = {{0}}; \
          if (i < n) {{ steps }} \
          out[i] = x + kept[i % 5]; }}
      #define SHARES 0
      KERNEL(flat_long, {0})
      KERNEL(flat_looped, for (int k = 0; k < {1}; k++) {{ STEP(k) }})
      #undef SHARES
      #define SHARES 1
      KERNEL(shared_long, {0})
      KERNEL(shared_looped, for (int k = 0; k < {1}; k++) {{ STEP(k) }}))",
                                                   steps, kSteps));
  std::vector<unsigned> table(64);
  std::iota(table.begin(), table.end(), 1000);
  const auto run = [&](const std::string& name, int n) {
    const Buffer out = device.allocate<unsigned>(70);
    device.stream().launch(program.kernel(name), {.global = {70}, .local = {70}}, out,
                           device.upload(table), n);
    return out.read<unsigned>();
  };
  EXPECT_EQ(run("flat_long", 67), run("flat_looped", 67));
  EXPECT_EQ(run("shared_long", 70), run("shared_looped", 70));
}

TEST_P(CpuLanes, TheHostsFloatEnvironmentNeitherMattersNorChanges) {
  const Kernel divide = device
                            .build(R"(
      kernel void divide(global float* x, float by) { x[get_global_id(0)] /= by; })")
                            .kernel("divide");
  const std::vector<float> values{1, 1e-38F, 0};
  const Buffer thirds = device.upload(values);
  const Buffer by_zero = device.upload(values);
  device.stream().launch(divide, {.global = {3}}, thirds, 1.0F).wait();

  const unsigned before = _mm_getcsr();
  const unsigned strange =
      _MM_ROUND_DOWN | _MM_FLUSH_ZERO_ON | _MM_MASK_INEXACT | _MM_MASK_UNDERFLOW;
  _mm_setcsr(strange);
  device.stream().launch(divide, {.global = {3}}, thirds, 3.0F);
  device.stream().launch(divide, {.global = {3}}, by_zero, 0.0F).wait();
  const unsigned after = _mm_getcsr();
  _mm_setcsr(before);

  EXPECT_EQ(after & ~_MM_EXCEPT_MASK, strange);
  EXPECT_THAT(thirds.read<float>(), testing::ElementsAre(1.0F / 3, 1e-38F / 3, 0));
  EXPECT_THAT(by_zero.read<float>(), testing::ElementsAre(INFINITY, INFINITY, testing::IsNan()));
}

constexpr const char* kLargePrivateArray = R"(
    kernel void sum(global int* out, int n) {
      int values[COUNT];
      for (int k = 0; k < COUNT; k++) values[k] = k + get_global_id(0);
      out[get_global_id(0)] = values[n - get_global_id(0) * 2];
    })";

TEST_P(CpuLanes, APrivateArrayMayBeLargerThanAStack) {
  const Kernel sum = device.build(kLargePrivateArray, {.defines = {"COUNT=3000000"}}).kernel("sum");
  const Buffer out = device.allocate<int>(3);
  device.stream().launch(sum, {.global = {3}}, out, 2999999);
  EXPECT_THAT(out.read<int>(), testing::ElementsAre(2999999, 2999998, 2999997));
}

TEST(CpuLimits, TooMuchPrivateMemoryIsRefusedWithItsPlace) {
  const Device device = Runtime{}.device("cpu");
  const Program program =
      device.build(kLargePrivateArray, {.defines = {"COUNT=5000000"}}, "big.cl");
  EXPECT_ERROR(
      UNSUPPORTED, "big.cl:3: 'values'",
      device.stream().launch(program.kernel("sum"), {.global = {1}}, device.allocate<int>(1), 0));
}

TEST(CpuTarget, IsTheBestThatTheProcessorHas) {
  const Runtime runtime;
  const std::string target = runtime.device("cpu").info().driver_version;
  EXPECT_EQ(target.find("avx512") != std::string::npos, __builtin_cpu_supports("x86-64-v4") != 0);
  EXPECT_EQ(target.find("avx") != std::string::npos, __builtin_cpu_supports("x86-64-v3") != 0);
  if (__builtin_cpu_supports("x86-64-v4") == 0) {
    EXPECT_ERROR(UNAVAILABLE, "lacks avx512", runtime.device("cpu:isa=avx512"));
  }
}

TEST(CpuTarget, RunsAKernelWithMasksAndMaths) {
  const Device device = Runtime{}.device("cpu");
  const Kernel kernel = device
                            .build(R"(
      kernel void mixed(global float* x, int n) {
        int i = get_global_id(0);
        if (i < n) x[i] = floor(fma(x[i], 2, 0.5f)) + exp2(x[i]) + popcount(i);
      })")
                            .kernel("mixed");
  const Buffer x = device.upload(std::vector<float>(100, 3));
  device.stream().launch(kernel, {.global = {100}}, x, 99);
  const std::vector<float> results = x.read<float>();
  for (unsigned i = 0; i < 99; ++i) EXPECT_FLOAT_EQ(results[i], 14 + std::popcount(i));
  EXPECT_EQ(results[99], 3);
}

// Lanes run in lockstep, so each sees the counter before any has moved it on.
TEST(CpuOptions, SimdDecidesWhetherWorkItemsRunTogether) {
  const auto seen_by_items = [](const std::string& backend) {
    const Device device = Runtime{}.device(backend);
    const Kernel kernel = device
                              .build(R"(
        kernel void race(global int* seen, volatile global int* counter) {
          seen[get_global_id(0)] = *counter;
          atomic_inc(counter);
        })")
                              .kernel("race");
    const Buffer seen = device.allocate<int>(4);
    device.stream().launch(kernel, {.global = {4}}, seen, device.upload(std::vector{0}));
    return seen.read<int>();
  };
  EXPECT_THAT(seen_by_items("cpu:threads=1,simd=true"), testing::ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(seen_by_items("cpu:threads=1,simd=false"), testing::ElementsAre(0, 1, 2, 3));
}

}  // namespace
}  // namespace gantry::cpu
