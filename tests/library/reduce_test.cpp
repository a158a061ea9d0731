// reduce and scan, which combine values in the same ways.
#include <cmath>
#include <complex>

#include "numbers.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;

Exact combined(const std::string& how, Exact a, Exact b) {
  if (how == "sum" || std::isnan(a) || std::isnan(b)) return a + b;
  return how == "min" ? std::min(a, b) : std::max(a, b);
}

// Along the middle one of three axes.
Numbers scanned(const std::string& how, const Values& in) {
  Numbers numbers = numbers_of(in);
  const std::uint64_t inner = in.shape[2];
  for (std::uint64_t i = 0; i < numbers.size(); ++i) {
    if (i / inner % in.shape[1] != 0) numbers[i] = combined(how, numbers[i - inner], numbers[i]);
  }
  return numbers;
}

Numbers reduced(const std::string& how, const Values& in) {
  const Numbers running = scanned(how, in);
  Numbers totals;
  for (std::uint64_t i = 0; i < running.size(); ++i) {
    if ((i / in.shape[2] + 1) % in.shape[1] == 0) totals.push_back(running[i]);
  }
  return totals;
}

Values small_numbers(gantry_dtype dtype, const Shape& shape) {
  return values_of(dtype, random_values<Exact>(count_of(shape), -9, 9), shape);
}

struct CombiningTest : NumbersTest {
  void check_reduce(const std::string& how, gantry_dtype out, const Values& in) const {
    const Settings settings{{"combine", how}, {"axis", "1"}};
    EXPECT_TRUE(same_numbers(compute("reduce", out, {in.shape[0], in.shape[2]}, in, settings),
                             reduced(how, in)))
        << how << " of " << name_of(in.dtype) << testing::PrintToString(in.shape);
  }

  void check_scan(const std::string& how, gantry_dtype out, const Values& in) const {
    const Settings settings{{"combine", how}, {"axis", "1"}};
    EXPECT_TRUE(same_numbers(compute("scan", out, in.shape, in, settings), scanned(how, in)))
        << how << " of " << name_of(in.dtype) << testing::PrintToString(in.shape);
  }

  // Each way of laying a group over the axes, with whole tiles, parts of them and many chunks.
  static std::vector<Shape> shapes() {
    return affordable<Shape>({{1, 300007, 1},
                              {3, 1031, 37},
                              {301, 67, 1},
                              {1, 1, 1},
                              {1, 4096, 1},
                              {1, 4097, 1},
                              {5, 20000, 1},
                              {3, 20011, 1},
                              {700, 1, 1},
                              {1009, 7, 1},
                              {130, 256, 1},
                              {37, 1000, 1},
                              {1, 40009, 3},
                              {67, 5, 2},
                              {2, 3, 1283},
                              {1, 700, 300},
                              {9, 100, 16}},
                             3);
  }
};

GANTRY_CONFORMANCE_SUITE(Reduce, CombiningTest);
GANTRY_CONFORMANCE_SUITE(Scan, CombiningTest);

TEST_P(Reduce, SumsAlongAnyAxisOfAnyShape) {
  for (const Shape& shape : shapes()) {
    check_reduce("sum", GANTRY_DTYPE_FLOAT32, small_numbers(GANTRY_DTYPE_FLOAT32, shape));
  }
}

TEST_P(Scan, SumsAlongAnyAxisOfAnyShape) {
  for (const Shape& shape : shapes()) {
    check_scan("sum", GANTRY_DTYPE_FLOAT32, small_numbers(GANTRY_DTYPE_FLOAT32, shape));
  }
}

TEST_P(Reduce, FindsExtremesOfEveryDtype) {
  if (!is_thorough()) GTEST_SKIP();
  for (const gantry_dtype dtype : kRealDtypes) {
    const std::string how = dtype % 4 < 2 ? "min" : "max";
    check_reduce(how, dtype, random_bits(dtype, {1, 20011, 1}));
    check_reduce(how == "min" ? "max" : "min", dtype, random_bits(dtype, {99, 5, 1}));
  }
}

TEST_P(Scan, FindsExtremesOfEveryDtype) {
  if (!is_thorough()) GTEST_SKIP();
  for (const gantry_dtype dtype : kRealDtypes) {
    check_scan(dtype % 4 < 2 ? "min" : "max", dtype, random_bits(dtype, {3, 320, 1}));
  }
}

TEST_P(Reduce, SumsInTheTypeOfTheOutput) {
  const Shape shape{1, 70001, 1};
  check_reduce("sum", GANTRY_DTYPE_INT64, random_bits(GANTRY_DTYPE_INT8, shape));
  if (!is_thorough()) return;
  check_reduce("sum", GANTRY_DTYPE_INT32, random_bits(GANTRY_DTYPE_BOOL, shape));
  check_reduce("sum", GANTRY_DTYPE_UINT64, random_bits(GANTRY_DTYPE_UINT32, shape));
  check_reduce("sum", GANTRY_DTYPE_FLOAT64, random_bits(GANTRY_DTYPE_INT32, shape));
  check_reduce("sum", GANTRY_DTYPE_FLOAT32, small_numbers(GANTRY_DTYPE_FLOAT16, shape));
  EXPECT_THAT(run<std::uint8_t>("reduce", {1}, {std::vector<std::uint8_t>{200, 100}}),
              ElementsAre(44));
  using Complex = std::complex<float>;
  EXPECT_THAT(run<Complex>("reduce", {1}, {std::vector<Complex>{{1, 2}, {3, -5}}}),
              ElementsAre(Complex(4, -3)));
}

TEST_P(Scan, SumsInTheTypeOfTheOutput) {
  if (!is_thorough()) GTEST_SKIP();
  check_scan("sum", GANTRY_DTYPE_INT64, random_bits(GANTRY_DTYPE_INT8, {1, 70001, 1}));
  check_scan("sum", GANTRY_DTYPE_UINT32, random_bits(GANTRY_DTYPE_BOOL, {2, 70001, 1}));
}

TEST_P(Reduce, ANanIsTheMinimumAndTheMaximum) {
  const std::vector<float> rows{NAN, 1, 2, 1, NAN, 2, 1, 2, NAN, INFINITY, -INFINITY, 0};
  for (const std::string& how : affordable<std::string>({"min", "max", "sum"}, 1)) {
    check_reduce(how, GANTRY_DTYPE_FLOAT32, {rows, {4, 3, 1}});
  }
}

// One float that takes them in turn would be 4% out.
TEST_P(Reduce, LongSumsAreAccurateAndRepeatable) {
  constexpr std::uint64_t kCount = 4'000'037;
  const Values tenths(std::vector(kCount, 0.1F));
  const float sum = run<float>("reduce", {1}, {tenths}).front();
  EXPECT_NEAR(sum / (kCount * double{0.1F}), 1, 1e-6);
  EXPECT_EQ(run<float>("reduce", {1}, {tenths}).front(), sum);
  EXPECT_NEAR(run<float>("scan", {kCount}, {tenths}).back() / (kCount * double{0.1F}), 1, 1e-5);
}

TEST_P(Reduce, TheShapeOfTheOutputSaysWhatToReduce) {
  if (!builds_quickly()) GTEST_SKIP();
  const Values in(std::vector{1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2});
  EXPECT_THAT(run<int>("reduce", {1}, {in}), ElementsAre(36));
  EXPECT_THAT(run<int>("reduce", {2, 2}, {in}), ElementsAre(3, 7, 11, 15));
  EXPECT_THAT(run<int>("reduce", {1, 2, 2}, {in}), ElementsAre(6, 8, 10, 12));
  EXPECT_THAT(run<int>("reduce", {1, 1, 2}, {in}), ElementsAre(16, 20));
  EXPECT_THAT(run<int>("reduce", {2, 1, 1}, {in}), ElementsAre(10, 26));
  EXPECT_THAT(run<int>("reduce", {4}, {in}, {{"axis", "-2"}}), ElementsAre(4, 6, 12, 14));
  EXPECT_ERROR(INVALID_ARGUMENT, "must have [2, 2, 1]", run<int>("reduce", {1, 2, 1}, {in}));
  EXPECT_ERROR(INVALID_ARGUMENT, "must have [2, 2]",
               run<int>("reduce", {1}, {in}, {{"axis", "0"}}));
}

TEST_P(Reduce, NothingHasASumButNoExtreme) {
  const std::vector<float> none;
  EXPECT_THAT(run<float>("reduce", {1}, {none}), ElementsAre(0));
  EXPECT_THAT(run<float>("reduce", {3}, {{none, {3, 0}}}), ElementsAre(0, 0, 0));
  EXPECT_TRUE(run<float>("reduce", {0}, {{none, {0, 3}}}, {{"combine", "max"}}).empty());
  EXPECT_TRUE(run<float>("scan", {0}, {none}).empty());
  EXPECT_ERROR(INVALID_ARGUMENT, "no minimum of no values",
               run<float>("reduce", {1}, {none}, {{"combine", "min"}}));
}

TEST_P(Reduce, BadRequestsNameTheCause) {
  const std::vector<int> six(6);
  EXPECT_ERROR(INVALID_ARGUMENT, "cannot hold sums of int32", run<short>("reduce", {1}, {six}));
  EXPECT_ERROR(INVALID_ARGUMENT, "must be int32",
               run<float>("reduce", {1}, {six}, {{"combine", "max"}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "no axis 1", run<int>("reduce", {1}, {six}, {{"axis", "1"}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "must have [6]", run<int>("scan", {5}, {six}));
}

TEST_P(Scan, ExclusiveOnesStartFromNothing) {
  if (!is_thorough()) GTEST_SKIP();
  const Values in(std::vector<std::int8_t>{3, 1, 4, 1, 5, 9}, {2, 3});
  EXPECT_THAT(run<int>("scan", {2, 3}, {in}, {{"exclusive", "true"}}),
              ElementsAre(0, 3, 4, 0, 1, 6));
  EXPECT_THAT(run<int>("scan", {6}, {in}, {{"exclusive", "true"}, {"flatten", "true"}}),
              ElementsAre(0, 3, 4, 8, 9, 14));
  EXPECT_THAT(run<std::int8_t>("scan", {2, 3}, {in}, {{"exclusive", "true"}, {"combine", "min"}}),
              ElementsAre(127, 3, 1, 127, 1, 1));
}

TEST_P(Scan, WorksInPlace) {
  const Values in = small_numbers(GANTRY_DTYPE_FLOAT32, {1, 300007, 1});
  const Buffer buffer = device().upload(in.as<float>());
  stream().run("scan", {buffer, buffer}).wait();
  EXPECT_TRUE(same_numbers(numbers_of(buffer.read<float>()), scanned("sum", in)));
}

}  // namespace
}  // namespace gantry::library_test
