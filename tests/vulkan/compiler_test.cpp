// What GLSL and the drivers lack, and the compiler makes up for.
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "vulkan_test.hpp"

namespace gantry::test {
namespace {

class VulkanLoops : public VulkanTest {
 protected:
  void SetUp() override {
    VulkanTest::SetUp();
    if (!IsSkipped() && !device().name().starts_with("llvmpipe")) GTEST_SKIP() << "no loop is cut";
  }

  // Newer versions of lavapipe cut no loop, so the right result will do too.
  void expect_cut_or(const std::vector<int>& right, const Buffer& out, const char* place) {
    try {
      stream().wait();
      EXPECT_EQ(out.read<int>(), right);
    } catch (const Error& error) {
      EXPECT_THAT(error.what(),
                  AllOf(HasSubstr(place), HasSubstr("kernel 'k'"), HasSubstr("65,535")));
    }
  }
};

TEST_F(VulkanLoops, ACutLoopIsAnErrorAndTheStreamGoesOn) {
  const Kernel count = kernel(R"(kernel void k(global int* out, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += i & 1;
    out[0] = sum;
  })");
  const Buffer out = device().upload(std::vector{-1});
  for (const int n : {65'530, 65'534, 65'535, 65'536, 65'537, 1'000'000}) {
    stream().launch(count, {.global = {1}}, out, n);
    expect_cut_or({n / 2}, out, "k.cl:3:");
  }
  stream().launch(count, {.global = {1}}, out, 65'000).wait();
  EXPECT_THAT(out.read<int>(), ElementsAre(32'500));
}

TEST_F(VulkanLoops, EachReplayOfAGraphHasItsOwnOutcome) {
  const Kernel count = kernel(R"(kernel void k(global int* out, const global int* n) {
    int sum = 0;
    for (int i = 0; i < *n; i++) sum += i & 1;
    out[0] = sum;
  })");
  const Buffer out = device().allocate<int>(1);
  const Buffer n = device().allocate<int>(1);
  const Graph graph = device().graph().launch(count, {.global = {1}}, out, n);
  stream().fill(n, 100'000).replay(graph);
  expect_cut_or({50'000}, out, "k.cl:3:");
  stream().fill(n, 100).replay(graph).wait();
  EXPECT_THAT(out.read<int>(), ElementsAre(50));
}

TEST_F(VulkanLoops, NeighboursShareTheLimit) {
  const Kernel count = kernel(R"(kernel void k(global int* out, int n) {
    int id = get_global_id(0), sum = 0;
    for (int i = 0; i < n * id; i++) sum += i & 1;
    for (int i = 0; i < n * (1 - id); i++) sum += i & 1;
    out[id] = sum;
  })");
  const Buffer out = device().allocate<int>(2);
  stream().launch(count, {.global = {2}}, out, 40'000);
  expect_cut_or({20'000, 20'000}, out, "k.cl:4:");
}

TEST_F(VulkanLoops, ThePointerThatACutInnerLoopGivesIsNotUsed) {
  const Kernel find = kernel(R"(kernel void k(global int* out, global const int* in, int rounds) {
    for (int r = 0; r < rounds; r++) {
      global const int* p = in + r;
      while (*p < 69999) p++;
      out[r] = *p;
      barrier(CLK_GLOBAL_MEM_FENCE);
    }
  })");
  const Buffer out = device().allocate<int>(2);
  stream().launch(find, {.global = {32}, .local = {32}}, out, device().upload(counting(70'000)), 2);
  expect_cut_or({69'999, 69'999}, out, "k.cl:4:");
}

template <typename Real>
using Bits = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

// Of every size, with many at the edges of the range and with few or all significand bits set.
template <typename Real>
std::vector<Real> awkward_numbers(std::size_t count, unsigned seed) {
  constexpr int kFractionBits = std::numeric_limits<Real>::digits - 1;
  constexpr int kBias = std::numeric_limits<Real>::max_exponent - 1;
  constexpr Bits<Real> kFraction = (Bits<Real>{1} << kFractionBits) - 1;
  std::mt19937_64 random(seed);
  std::vector<Real> numbers(count);
  for (Real& number : numbers) {
    const std::uint64_t fractions[] = {random(), random(), random() << 40 >> random() % 64,
                                       ~(random() % 3), random() % 3};
    const std::uint64_t fields[] = {kBias + random() % 3, kBias - random() % 60,
                                    random() % (2 * kBias + 2), random() % 3,
                                    2 * kBias + 1 - random() % 3};
    const Bits<Real> bits =
        fields[random() % 5] << kFractionBits | (fractions[random() % 5] & kFraction);
    number = std::bit_cast<Real>(bits) * (random() % 4 == 0 ? -1 : 1);
  }
  return numbers;
}

class VulkanArithmetic : public VulkanTest {
 protected:
  template <typename Real>
  void expect_correct_rounding(const char* type) {
    disguise().is_discrete = true;  // Whose own division is not trusted.
    constexpr std::size_t kCount = 100'000;
    const std::vector<Real> a = awkward_numbers<Real>(kCount, 1);
    const std::vector<Real> b = awkward_numbers<Real>(kCount, 2);
    std::vector<Real> c = awkward_numbers<Real>(kCount, 3);
    for (std::size_t i = 0; i < kCount; i += 4) c[i] = -a[i] * b[i];
    const Kernel compute = kernel(fmt::format(R"(
      kernel void k(global {0}* out, global {0}* a, global {0}* b, global {0}* c, {0} tiny) {{
        int i = get_global_id(0);
        out[4 * i] = a[i] / b[i];
        out[4 * i + 1] = sqrt(a[i]);
        out[4 * i + 2] = fma(a[i], b[i], c[i]);
        out[4 * i + 3] = tiny * 0.375f;
      }})",
                                              type));
    const Buffer out = device().allocate<Real>(4 * kCount);
    stream().launch(compute, {.global = {kCount}}, out, device().upload(a), device().upload(b),
                    device().upload(c), std::numeric_limits<Real>::min());
    const std::vector<Real> got = out.read<Real>();
    const bool flushes = got[3] == 0;
    for (std::size_t i = 0; i < kCount; ++i) {
      const Real right[] = {a[i] / b[i], std::sqrt(a[i]), std::fma(a[i], b[i], c[i])};
      for (std::size_t k = 0; k < 3; ++k) {
        const auto is_tiny = [](Real x) {
          return x != 0 && std::abs(x) <= std::numeric_limits<Real>::min();
        };
        if (flushes && std::ranges::any_of(std::array{a[i], b[i], c[i], right[k]}, is_tiny))
          continue;
        if (std::isnan(right[k]) && std::isnan(got[4 * i + k])) continue;
        ASSERT_EQ(std::bit_cast<Bits<Real>>(got[4 * i + k]), std::bit_cast<Bits<Real>>(right[k]))
            << fmt::format("result {} of {:a}, {:a}, {:a}", k, a[i], b[i], c[i]);
      }
    }
  }

  bool is_nvidia() { return device().name().starts_with("NVIDIA"); }

  std::uint32_t widths_rounded_to_nearest() {
    const Buffer x = device().upload(std::vector{1.F, 0x1.8p-24F});
    stream().launch(kernel("kernel void k(global float* x) { x[0] += x[1]; }"), {.global = {1}}, x);
    EXPECT_EQ(x.read<float>()[0], 1 + 0x1p-23F);
    return disguise().rounded_widths;
  }
};

// A device that is not asked may round towards zero. NVIDIA's must not be asked.
TEST_F(VulkanArithmetic, RoundingToTheNearestIsAskedFor) {
  EXPECT_EQ(widths_rounded_to_nearest() & 32, is_nvidia() ? 0 : 32);
}

TEST_F(VulkanArithmetic, WidthsThatShareTheirRoundingAreAskedForTogether) {
  disguise().ties_rounding = true;
  EXPECT_EQ(widths_rounded_to_nearest(), is_nvidia() ? 0 : 16 + 32 + 64);
}

TEST_F(VulkanArithmetic, FloatsRoundCorrectly) { expect_correct_rounding<float>("float"); }
TEST_F(VulkanArithmetic, DoublesRoundCorrectly) { expect_correct_rounding<double>("double"); }

TEST_F(VulkanArithmetic, WithoutDoublesFloatsStillDoAndDoublesAreRefused) {
  disguise().lacks_doubles = true;
  expect_correct_rounding<float>("float");
  EXPECT_THAT(failure_of([&] {
                kernel("kernel void k(global float* x) {\n double y = *x; *x = y * y; }");
              }),
              AllOf(HasSubstr("k.cl:2"), HasSubstr("fp64"), HasSubstr(device().name())));
}

TEST_F(VulkanArithmetic, WithoutDoublesOperationsRefuseOnlyArithmeticInThem) {
  disguise().lacks_doubles = true;
  const Stream stream = device().stream();
  const Buffer integers = device().upload(std::vector{1, 3});
  stream.run("convert", {integers, integers}, {{"scale", "2"}});
  EXPECT_EQ(integers.read<int>(), (std::vector{2, 6}));
  const Array doubles(device().upload(std::vector{1.0, 2.0, 3.0, 4.0}), {2, 2});
  stream.run("transpose", {doubles, doubles});
  EXPECT_EQ(doubles.buffer.read<double>(), (std::vector{1.0, 3.0, 2.0, 4.0}));
  EXPECT_THAT(failure_of([&] { stream.run("matmul", {doubles, doubles, doubles}); }),
              AllOf(HasSubstr("float64 needs fp64"), HasSubstr(device().name())));
}

TEST_F(VulkanArithmetic, ConstantsHideNoSignsOrSpecialValues) {
  const Kernel compute = kernel(R"(kernel void k(global int* out, int a, float x) {
    out[0] = a < 3L;
    out[1] = a > -7L;
    out[2] = max((long)a, -9L);
    out[3] = mul_hi((long)a, 5L);
    out[4] = isnan(x * 0.0f);
    out[5] = signbit(0.0f / x);
    out[6] = isinf((float)a / 0.0f);
    out[7] = a % 3;
  })");
  const Buffer out = device().allocate<int>(8);
  stream().launch(compute, {.global = {1}}, out, -5, -INFINITY);
  EXPECT_THAT(out.read<int>(), ElementsAre(1, 1, -5, -1, 1, 1, 1, -2));
}

TEST_F(VulkanArithmetic, EveryHalfConvertsAndTiesGoToEven) {
  const Kernel convert = kernel(R"(kernel void k(global half* out, global const half* in) {
    int i = get_global_id(0);
    float x = vload_half(i, in), tie = x + (vload_half(i + 1, in) - x) / 2;
    vstore_half(-x, 4 * i, out);
    vstore_half(tie, 4 * i + 1, out);
    vstore_half(nextafter(tie, INFINITY), 4 * i + 2, out);
    vstore_half((double)tie * (1 - 0x1p-40), 4 * i + 3, out);
  })");
  constexpr int kLargest = 0x7BFF;
  const Buffer in = device().upload(counting<std::uint16_t>(kLargest + 1));
  const Buffer out = device().allocate<std::uint16_t>(std::size_t{4} * kLargest);
  stream().launch(convert, {.global = {kLargest}}, out.reinterpret(), in.reinterpret());
  std::vector<std::uint16_t> right;
  for (int i = 0; i < kLargest; ++i) {
    for (const int bits : {i | 0x8000, i + i % 2, i + 1, i}) right.push_back(bits);
  }
  EXPECT_TRUE(out.read<std::uint16_t>() == right);
}

using VulkanKernels = VulkanTest;

// One local block holds every size, and neighbours write bytes of the same word.
TEST_F(VulkanKernels, LocalMemoryMixesSizesAndAtomics) {
  if (!device().supports(GANTRY_FEATURE_INT64_ATOMICS)) GTEST_SKIP();
  const Kernel mix = kernel(R"(
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    kernel void k(global long* out, local long* block) {
      int id = get_local_id(0);
      local int* ints = (local int*)(block + 2);
      local uchar* bytes = (local uchar*)(block + 3);
      if (id < 3) block[id] = 0;
      bytes[id] = id;
      barrier(CLK_LOCAL_MEM_FENCE);
      atom_add(block, 1L << 33);
      atom_min(block + 1, (long)(7 - id));
      atomic_add(ints, bytes[63 - id]);
      atomic_max(ints + 1, id - 60);
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < 2) out[id] = block[id], out[2 + id] = ints[id], out[4 + id] = ((local short*)bytes)[id];
    })");
  const Buffer out = device().allocate<std::int64_t>(6);
  // Sizes that keep changing end up in code that takes any.
  for (std::uint64_t bytes = 88; bytes < 88 + 8 * 12; bytes += 8) {
    stream().launch(mix, {.global = {64}, .local = {64}}, out, Local{bytes});
    ASSERT_THAT(out.read<std::int64_t>(),
                ElementsAre(std::int64_t{64} << 33, -56, 2016, 3, 0x100, 0x302));
  }
}

// The three variables fit, but not with the wide one in the middle.
TEST_F(VulkanKernels, LocalMemoryIsCountedWithItsPadding) {
  const Buffer x = device().upload(counting(4));
  const auto run = [&] {
    const Kernel full = kernel(fmt::format(R"(kernel void k(global int4* x) {{
      local int before[1], after[1];
      local int4 wide[{}];
      int id = get_local_id(0);
      before[id] = x->x, after[id] = x->y, wide[x->z] = *x;
      barrier(CLK_LOCAL_MEM_FENCE);
      *x = wide[x->w] + before[x->x] + after[x->x];
    }})",
                                           device().info().local_memory / 16 - 1));
    stream().launch(full, {.global = {1}}, x).wait();
  };
  EXPECT_THAT(failure_of(run), HasSubstr("bytes of local memory"));
}

TEST_F(VulkanKernels, ALoopsBoundIsReadAgainIfItCanChange) {
  const Kernel count = kernel(R"(kernel void k(global int* out, global const int* bound) {
    int trips = 0;
    for (; trips < bound[0]; trips++) out[0]--;
    out[1] = trips;
  })");
  const Buffer out = device().upload(std::vector{10, 0});
  stream().launch(count, {.global = {1}}, out, out);
  EXPECT_THAT(out.read<int>(), ElementsAre(5, 5));
  stream().launch(count, {.global = {1}}, out, device().upload(std::vector{7}));
  EXPECT_THAT(out.read<int>(), ElementsAre(-2, 7));
}

TEST_F(VulkanKernels, PointersMayLeaveTheirBufferOnTheWay) {
  const Kernel detour = kernel(R"(kernel void k(global int* x, long far, int back) {
    global int* before = x + back;
    x[0] = before[3 - back] + (x + far)[2 - far];
    x[1] = before < x;
  })");
  const Buffer x = device().upload(counting(4, 10));
  stream().launch(detour, {.global = {1}}, x, (std::int64_t{1} << 33) + 5, -7);
  EXPECT_THAT(x.read<int>(), ElementsAre(25, 1, 12, 13));
}

TEST_F(VulkanKernels, ArgumentsPastThePushConstantsArrive) {
  const Kernel sum = kernel(R"(kernel void k(global long* out, long16 a, int16 b, char c, int n) {
    long16 both = a + convert_long16(b);
    for (int i = 0; i < n; i++) both += both.s123456789abcdef0 % 1 + c;
    vstore16(both, 0, out);
  })");
  const Buffer out = device().allocate<std::int64_t>(16);
  for (int i = 0; i < 600; ++i) {
    stream().launch(sum, {.global = {1}}, out, counting<std::int64_t>(16, i), std::vector(16, 100),
                    -3, 2);
  }
  EXPECT_EQ(out.read<std::int64_t>(), counting<std::int64_t>(16, 599 + 100 - 6));
}

TEST_F(VulkanKernels, TooMuchPrivateMemoryIsRefused) {
  const Buffer x = device().upload(counting(2));
  const auto run = [&] {
    const Kernel large = kernel(
        "kernel void k(global int* x) {\n int big[200000]; big[x[0]] = 1; x[0] = big[x[1]]; }");
    stream().launch(large, {.global = {1}}, x).wait();
  };
  EXPECT_THAT(failure_of(run), AllOf(HasSubstr("k.cl:2"), HasSubstr("private memory")));
}

}  // namespace
}  // namespace gantry::test
