// kernels/extensions.cl.
#include <gmock/gmock.h>

#include <algorithm>
#include <climits>
#include <numeric>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

GANTRY_CONFORMANCE_SUITE(Extensions, KernelTest);

Results collectives(std::span<const int> group, std::size_t position, std::size_t width) {
  const auto before = group.first(position);
  const auto sum = [](std::span<const int> values) {
    return std::reduce(values.begin(), values.end());
  };
  const auto as_unsigned = [](int x) { return static_cast<unsigned>(x); };
  return {{"reduce_add", sum(group)},
          {"scan_inclusive_add", sum(before) + group[position]},
          {"scan_exclusive_add", sum(before)},
          {"scan_exclusive_min", before.empty() ? INT_MAX : std::ranges::min(before)},
          {"scan_inclusive_max", std::ranges::max(group.first(position + 1), {}, as_unsigned)},
          {"broadcast", group[width - 1]},
          {"any and all",
           (std::ranges::count(group, 49) != 0) + 2 * (std::ranges::count(group, -50) == 0)}};
}

TEST_P(Extensions, WorkGroupFunctions) {
  for (const auto& [width, height] :
       {std::pair<std::size_t, std::size_t>{1, 1}, {37, 1}, {100, 6}}) {
    const std::size_t size = width * height;
    if (size > device().info().max_group_size) continue;
    const Words words = random_words(3 * size);
    const auto xs = tabulate<int>(
        words.size(), [&](std::size_t i) { return static_cast<int>(words[i] % 100) - 50; });
    const auto columns = tabulate<Column>(xs.size(), [&](std::size_t i) -> Column {
      return {{static_cast<Exact>(i)},
              collectives(std::span(xs).subspan(i - i % size, size), i % size, width)};
    });
    auto out = poisoned_table<int>(columns);
    run(kernel("extensions.cl", "collectives"),
        {.global = {3 * width, height}, .local = {width, height}}, out, xs);
    EXPECT_TRUE(matches(out, columns)) << width << " x " << height;
  }
}

TEST_P(Extensions, FloatAtomicAdd) {
  constexpr std::size_t kAdds = 1200;
  std::vector<float> sums(4);
  std::vector<float> olds(kAdds);
  run(kernel("extensions.cl", "add_floats"), {.global = {kAdds}, .local = {50}}, sums, olds);
  EXPECT_THAT(sums, testing::ElementsAre(1200, -100, -100, 300));
  std::ranges::sort(olds);
  EXPECT_TRUE(same(olds, tabulate<float>(kAdds, [](std::size_t i) { return i; })));
}

TEST_P(Extensions, DoubleAtomicAdd) {
  GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_FP64);
  GANTRY_SKIP_WITHOUT(GANTRY_FEATURE_INT64_ATOMICS);
  const Program program =
      device().build("kernel void k(global double* sum) { atomic_add(sum, 1 + 0x1p-30); }");
  std::vector<double> sum{0};
  run(program.kernel("k"), {.global = {256}}, sum);
  EXPECT_EQ(sum[0], 256 + 0x1p-22);
}

TEST_P(Extensions, CornersOfTheLanguage) {
  const auto columns = tabulate<Column>(7, [](std::size_t i) -> Column {
    return {{static_cast<Exact>(i)},
            {{"table of pointers", std::array{2, 30, -1}[i % 3]},
             {"linked constants", i % 2 == 0 ? 'b' : 'a'},
             {"case ranges", std::array{1, 1, 2, 2, 3, 2, 3}[i]},
             {"unrolled loops", 4 * i + 130},
             {"guarded overflow", i != 0},
             {"vec_step and macros", 4 + 1 + 1 + 1 + 120 + 120}}};
  });
  auto out = poisoned_table<int>(columns);
  run(kernel("extensions.cl", "corners"), {.global = {columns.size()}}, out, 3);
  EXPECT_TRUE(matches(out, columns));
}

}  // namespace
}  // namespace gantry::conformance
