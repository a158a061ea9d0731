// kernels/vectors.cl
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

constexpr std::size_t kVectors = 53;
const Range kEachVector{.global = {kVectors}};

template <typename T>
std::vector<T> small_numbers(std::size_t count, std::uint32_t seed) {
  const Words words = random_words(count, seed);
  return tabulate<T>(count, [&](std::size_t i) { return words[i] % 13; });
}

// For one component. `first_greater` compares the vectors' first components.
Results component_results(int a, int b, bool first_greater) {
  return {{"a + b * 2", a + b * 2},
          {"50 - a", 50 - a},
          {"a < b", a < b},
          {"a == b", a == b ? 100 : 0},
          {"(a && b) ^ !b", (a != 0 && b != 0) != (b == 0)},
          {"a > b ? a : b", std::max(a, b)},
          {"select", a >= 7 ? b : a},
          {"min", std::min(a, 9)},
          {"guarded +=", first_greater ? a + b : a}};
}

class VectorTest : public KernelTest {
 protected:
  template <typename T>
  void expect_operators(const std::string& type, std::size_t width) const {
    const std::size_t stride = std::bit_ceil(width);
    const auto a = small_numbers<T>(kVectors * stride, 1), b = small_numbers<T>(a.size(), 2);
    const auto columns = tabulate<Column>(a.size(), [&](std::size_t i) -> Column {
      const std::size_t first = i - i % stride;
      Results results = component_results(a[i], b[i], a[first] > b[first]);
      if (i % stride >= width) std::ranges::fill(results, Result("padding"));
      return {{static_cast<Exact>(a[i]), static_cast<Exact>(b[i])}, results};
    });
    auto table = poisoned_table<T>(columns);
    run(kernel("vectors.cl", "operators_" + type + std::to_string(width)), kEachVector, table, a,
        b);
    EXPECT_TRUE(matches(table, columns));
  }

  // Each pattern names, in hexadecimal, the components of an int16 that make up one int4 result.
  void expect_swizzles(const std::string& name, const std::vector<std::string>& patterns) const {
    const Words in = random_words(16 * kVectors);
    Words expected;
    for (const std::string& pattern : patterns) {
      for (std::size_t i = 0; i < kVectors; ++i) {
        for (const char digit : pattern) {
          expected.push_back(in[16 * i + std::stoi(std::string{digit}, nullptr, 16)]);
        }
      }
    }
    Words out = poisoned<std::uint32_t>(expected.size());
    run(kernel("vectors.cl", name), kEachVector, out, in);
    EXPECT_TRUE(same(out, expected));
  }
};

GANTRY_CONFORMANCE_SUITE(Vectors, VectorTest);

TEST_P(Vectors, Char16) { expect_operators<std::int8_t>("char", 16); }
TEST_P(Vectors, Uchar3) { expect_operators<std::uint8_t>("uchar", 3); }
TEST_P(Vectors, Uchar4) { expect_operators<std::uint8_t>("uchar", 4); }
TEST_P(Vectors, Short8) { expect_operators<std::int16_t>("short", 8); }
TEST_P(Vectors, Ushort2) { expect_operators<std::uint16_t>("ushort", 2); }
TEST_P(Vectors, Int3) { expect_operators<std::int32_t>("int", 3); }
TEST_P(Vectors, Uint8) { expect_operators<std::uint32_t>("uint", 8); }
TEST_P(Vectors, Long2) { expect_operators<std::int64_t>("long", 2); }
TEST_P(Vectors, Float2) { expect_operators<float>("float", 2); }
TEST_P(Vectors, Float3) { expect_operators<float>("float", 3); }
TEST_P(Vectors, Float4) { expect_operators<float>("float", 4); }
TEST_P(Vectors, Float16) { expect_operators<float>("float", 16); }

TEST_P(Vectors, SwizzleReads) {
  expect_swizzles("swizzle_reads",
                  {"3210", "fa05", "26ae", "88aa", "8769", "345b", "1230", "7777", "7025", "08b3"});
}

TEST_P(Vectors, SwizzleWrites) {
  expect_swizzles("swizzle_writes", {"1023", "3201", "3405", "3475", "5347", "3557"});
}

TEST_P(Vectors, ComponentStoresLeaveTheRestAlone) {
  const Words in = random_words(2 * kVectors);
  Words out = random_words(4 * kVectors, 2);
  Words expected = out;
  for (std::size_t i = 0; i < kVectors; ++i) {
    expected[4 * i] += in[2 * i];
    expected[4 * i + 1] = in[2 * i + 1];
    expected[4 * i + 3] += 1;
  }
  run(kernel("vectors.cl", "component_stores"), {.global = {in.size()}}, out, in);
  EXPECT_TRUE(same(out, expected));
}

// For component `c` of the uint4 at `v`.
Results cast_results(const std::uint32_t* v, std::size_t c) {
  const auto is_negative = [](std::uint32_t word) { return word >> 31 != 0; };
  const std::uint64_t pair = std::uint64_t{v[c | 1]} << 32 | v[c & 2];
  const std::array<std::size_t, 4> facts{std::any_of(v, v + 4, is_negative),
                                         std::all_of(v, v + 4, is_negative), 16, 4};
  return {
      {"as_uchar4", v[0] >> 8 * c & 0xff},
      {"as_short4", static_cast<std::uint32_t>(static_cast<std::int16_t>(v[c / 2] >> c % 2 * 16))},
      {"as_ulong2", static_cast<std::uint32_t>((pair + 0xffffffff) >> c % 2 * 32)},
      {"convert_float4", std::bit_cast<std::uint32_t>(static_cast<float>(v[c]))},
      {"convert_uchar4_sat", std::clamp(static_cast<std::int32_t>(v[c]) >> 22, 0, 255)},
      {"as_char16", ~v[c]},
      {"any, all, sizeof and vec_step", facts[c]},
      {"select by the top bit", is_negative(v[c]) ? 5 : v[c]},
      {"a store through a pointer", v[0] % 4 == c ? 9 : v[c]}};
}

TEST_P(Vectors, Casts) {
  const Words in = random_words(4 * kVectors);
  const auto columns = tabulate<Column>(in.size(), [&](std::size_t i) -> Column {
    return {{static_cast<Exact>(in[i])}, cast_results(&in[i - i % 4], i % 4)};
  });
  Words table = poisoned_table<std::uint32_t>(columns);
  run(kernel("vectors.cl", "casts"), kEachVector, table, in);
  EXPECT_TRUE(matches(table, columns));
}

TEST_P(Vectors, PackedLoadsAndStores) {
  const Words in = random_words(8 * kVectors + 3);
  Words out = poisoned<std::uint32_t>(7 * kVectors + 1);
  Words expected = out;
  for (std::size_t i = 0; i < kVectors; ++i) {
    std::copy_n(std::reverse_iterator(&in[3 * i + 4]), 3, &expected[3 * i + 1]);
    std::copy_n(&in[8 * i + 3 + i % 2 * 4], 4, &expected[3 * kVectors + 1 + 4 * i]);
  }
  run(kernel("vectors.cl", "load_and_store"), kEachVector, out, in);
  EXPECT_TRUE(same(out, expected));
}

struct Particle {
  std::int8_t tag;
  alignas(16) std::array<float, 4> position;
  std::array<std::uint8_t, 2> flags;
};

TEST_P(Vectors, InStructs) {
  constexpr std::array<std::array<float, 3>, 2> kSteps{{{1, 2, 3}, {-4, -4, -4}}};
  auto particles = tabulate<Particle>(kVectors, [](int i) {
    return Particle{
        std::int8_t(i % 4), {1.0f * i, 2, 3}, {std::uint8_t(i / 3), std::uint8_t(i / 5)}};
  });
  std::vector<float> expected(4 * kVectors, sizeof(Particle));
  for (std::size_t i = 0; i < kVectors; ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      float position = particles[i].position[axis], total = 0;
      for (int k = 0; k < particles[i].tag; ++k) {
        position += kSteps[particles[i].flags[1 - k % 2] & 1][axis];
        total += position;
      }
      expected[4 * i + axis] = total;
    }
  }
  auto totals = poisoned<float>(expected.size());
  run(kernel("vectors.cl", "in_structs"), kEachVector, particles, totals);
  EXPECT_TRUE(same(totals, expected));
}

Results geometric_results(const float* a, const float* b) {
  constexpr Tolerance kClose{.absolute = 2e-5};
  const double dot3 = a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
  const double length = std::hypot(std::hypot(a[0], a[1]), a[2], a[3]);
  return {{"dot", dot3 + a[3] * b[3], kClose},
          {"dot of float3", dot3, kClose},
          {"length", length, kClose},
          {"length of float2", std::hypot(a[0], a[1]), kClose},
          {"distance", std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]), kClose},
          {"normalize", a[2] / length, kClose},
          {"cross x", a[1] * b[2] - a[2] * b[1], kClose},
          {"cross y", a[2] * b[0] - a[0] * b[2], kClose},
          {"cross z", a[0] * b[1] - a[1] * b[0], kClose},
          {"sqrt", std::sqrt(a[3]), kClose},
          {"fmax with a scalar", std::max(a[1], b[0])},
          {"mix with a scalar", std::lerp(a[2], b[2], 0.25f), kClose}};
}

TEST_P(Vectors, Geometry) {
  const auto a = small_numbers<float>(4 * kVectors, 1), b = small_numbers<float>(a.size(), 2);
  const auto columns = tabulate<Column>(kVectors, [&](std::size_t i) -> Column {
    return {{&a[4 * i], &a[4 * i] + 4}, geometric_results(&a[4 * i], &b[4 * i])};
  });
  auto table = poisoned_table<float>(columns);
  run(kernel("vectors.cl", "geometry"), kEachVector, table, a, b);
  EXPECT_TRUE(matches(table, columns));
}

}  // namespace
}  // namespace gantry::conformance
