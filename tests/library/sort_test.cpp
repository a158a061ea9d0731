#include <algorithm>
#include <cmath>
#include <numeric>

#include "numbers.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;

// For each place, the index in the whole array of the element that belongs there.
std::vector<std::size_t> stable_order(const Values& keys, bool descends) {
  const Numbers numbers = numbers_of(keys);
  std::vector<std::size_t> order(numbers.size());
  std::iota(order.begin(), order.end(), 0);
  const Exact* const number = numbers.data();
  const auto precedes = [&](std::size_t a, std::size_t b) {
    if (std::isnan(number[b])) return !std::isnan(number[a]);
    return descends ? number[a] > number[b] : number[a] < number[b];
  };
  for (std::size_t row = 0; row < order.size(); row += keys.shape.back()) {
    std::stable_sort(order.data() + row, order.data() + row + keys.shape.back(), precedes);
  }
  return order;
}

std::vector<std::byte> reordered(const Values& values, const std::vector<std::size_t>& order) {
  const std::size_t size = size_of(values.dtype);
  std::vector<std::byte> bytes(values.bytes.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    std::memcpy(&bytes[i * size], &values.bytes[order[i] * size], size);
  }
  return bytes;
}

Values output_like(const Values& values) { return Values::poisoned(values.dtype, values.shape); }

// With many ties, among them zeros of both signs and NaNs of both.
Values awkward_floats(const Shape& shape) {
  const Numbers special{0.0, -0.0, NAN, -NAN, INFINITY, -INFINITY, 0x1p-149, -0x1p-149};
  Numbers numbers = random_values<Exact>(count_of(shape), -500, 500);
  for (Exact& number : numbers) {
    number = std::fabs(number) < 80 ? special[static_cast<int>(number + 80) % 8] : number / 7;
  }
  return values_of(GANTRY_DTYPE_FLOAT32, numbers, shape);
}

struct SortTest : NumbersTest {
  static Settings direction(bool descends) { return {{"descending", descends ? "true" : "false"}}; }

  void check_with_indices(const Values& keys, bool descends) const {
    SCOPED_TRACE(std::string(name_of(keys.dtype)) + testing::PrintToString(keys.shape));
    const auto results =
        run_all("sort_with_indices",
                {output_like(keys), Values::poisoned(GANTRY_DTYPE_INT32, keys.shape), keys},
                direction(descends));
    const auto order = stable_order(keys, descends);
    EXPECT_TRUE(same(results[0].bytes, reordered(keys, order)));
    std::vector<int> indices(order.begin(), order.end());
    for (int& index : indices) index %= static_cast<int>(keys.shape.back());
    EXPECT_TRUE(same(results[1].as<int>(), indices));
  }

  void check_by_key(const Values& keys, gantry_dtype value_type, bool descends) const {
    SCOPED_TRACE(std::string(name_of(keys.dtype)) + testing::PrintToString(keys.shape));
    const Values values = random_bits(value_type, keys.shape);
    const auto results = run_all(
        "sort_by_key", {output_like(keys), output_like(values), keys, values}, direction(descends));
    const auto order = stable_order(keys, descends);
    EXPECT_TRUE(same(results[0].bytes, reordered(keys, order)));
    EXPECT_TRUE(same(results[1].bytes, reordered(values, order)));
  }

  // One for each way of sorting.
  const std::vector<Shape> kinds_of_rows{{50, 13}, {9, 1009}, {2, 9001}};
};

GANTRY_CONFORMANCE_SUITE(Sort, SortTest);

TEST_P(Sort, IsStableWithNansLastEitherWay) {
  for (const Shape& shape : affordable(kinds_of_rows, 3)) {
    check_by_key(awkward_floats(shape), GANTRY_DTYPE_INT64, false);
    check_by_key(awkward_floats(shape), GANTRY_DTYPE_INT64, true);
  }
}

TEST_P(Sort, TakesRowsOfAnyLength) {
  if (!is_thorough()) GTEST_SKIP();
  const std::vector<Shape> shapes{{1},    {2},       {300, 1},  {701, 49}, {150, 257},
                                  {4352}, {3, 4353}, {5, 2176}, {8704},    {100003}};
  for (const Shape& shape : shapes) check_with_indices(awkward_floats(shape), shape.size() == 1);
}

TEST_P(Sort, TakesKeysOfEveryDtypeAndValuesOfEverySize) {
  if (!is_thorough()) GTEST_SKIP();
  constexpr std::array kValueTypes{GANTRY_DTYPE_INT8, GANTRY_DTYPE_FLOAT16, GANTRY_DTYPE_FLOAT32,
                                   GANTRY_DTYPE_COMPLEX128};
  for (const gantry_dtype dtype : kRealDtypes) {
    for (const Shape& shape : kinds_of_rows) {
      check_by_key(random_bits(dtype, shape), kValueTypes.at(size_of(dtype) / 2 % 4),
                   dtype % 3 == 0);
    }
  }
  check_by_key(random_bits(GANTRY_DTYPE_UINT8, {5003}), kValueTypes.back(), false);
}

TEST_P(Sort, GivesKeysOrIndicesAlone) {
  if (!is_thorough()) GTEST_SKIP();
  for (const Shape& shape : kinds_of_rows) {
    const Values keys = random_bits(GANTRY_DTYPE_INT16, shape);
    const auto order = stable_order(keys, false);
    EXPECT_TRUE(same(run_all("sort", {output_like(keys), keys})[0].bytes, reordered(keys, order)));
    std::vector<std::size_t> indices = run<std::size_t>("argsort", shape, {keys});
    for (std::size_t i = 0; i < indices.size(); ++i) indices[i] += i - i % shape.back();
    EXPECT_TRUE(same(indices, order));
  }
}

TEST_P(Sort, FlattensIfAskedAndWorksInPlace) {
  const std::vector keys{3, -1, 2, 0};
  EXPECT_THAT(run<int>("sort", {4}, {{keys, {2, 2}}}), ElementsAre(-1, 3, 0, 2));
  EXPECT_THAT(run<int>("sort", {4}, {{keys, {2, 2}}}, {{"flatten", "true"}}),
              ElementsAre(-1, 0, 2, 3));
  const Buffer buffer = device().upload(keys);
  stream().run("sort", {buffer, buffer}).wait();
  EXPECT_THAT(buffer.read<int>(), ElementsAre(-1, 0, 2, 3));
  EXPECT_TRUE(run<int>("sort", {3, 0}, {{std::vector<int>{}, {3, 0}}}).empty());
}

TEST_P(Sort, BadRequestsNameTheCause) {
  const std::vector<int> keys(300);
  EXPECT_ERROR(INVALID_ARGUMENT, "an index of 299", run<std::uint8_t>("argsort", {300}, {keys}));
  EXPECT_ERROR(INVALID_ARGUMENT, "must be int32", run<float>("sort", {300}, {keys}));
  EXPECT_ERROR(INVALID_ARGUMENT, "no order",
               run<std::complex<float>>("sort", {1}, {std::vector<std::complex<float>>(1)}));
}

}  // namespace
}  // namespace gantry::library_test
