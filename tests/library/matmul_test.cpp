#include <complex>

#include "library_test.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;

struct Product {
  std::uint64_t m;
  std::uint64_t n;
  std::uint64_t k;
  bool transposes_a = false;
  bool transposes_b = false;
  std::uint64_t a_batch = 1;
  std::uint64_t b_batch = 1;
};

// Small whole numbers, whose sums are exact in any order.
template <typename T>
std::vector<T> factor_values(std::size_t count, std::uint64_t seed) {
  if constexpr (std::is_arithmetic_v<T>) {
    return random_values<T>(count, -3, 3, seed);
  } else {
    const auto parts = random_values<typename T::value_type>(2 * count, -3, 3, seed);
    return Values(parts).template as<T>();
  }
}

template <typename T>
std::vector<T> plain_product(const Product& product, const T* a, const T* b) {
  const auto [m, n, k, transposes_a, transposes_b, a_batch, b_batch] = product;
  std::vector<T> out(std::max(a_batch, b_batch) * m * n);
  for (std::uint64_t at = 0; at < out.size(); ++at) {
    const T* left = a + at / (m * n) % a_batch * m * k + at / n % m * (transposes_a ? 1 : k);
    const T* right = b + at / (m * n) % b_batch * n * k + at % n * (transposes_b ? k : 1);
    T sum{};
    for (std::uint64_t p = 0; p < k; ++p) {
      sum += left[p * (transposes_a ? m : 1)] * right[p * (transposes_b ? 1 : n)];
    }
    out[at] = sum;
  }
  return out;
}

struct MatmulTest : LibraryTest {
  template <typename T>
  void check(const Product& product) {
    const auto [m, n, k, transposes_a, transposes_b, a_batch, b_batch] = product;
    SCOPED_TRACE(testing::Message() << name_of(dtype_of<T>()) << " m " << m << " n " << n << " k "
                                    << k << " transposes " << transposes_a << transposes_b
                                    << " batches " << a_batch << ' ' << b_batch);
    const auto a = factor_values<T>(a_batch * m * k, 1);
    const auto b = factor_values<T>(b_batch * n * k, 2);
    const std::vector<T> expected = plain_product(product, a.data(), b.data());
    const Shape shape{std::max(a_batch, b_batch), m, n};
    const std::vector<Values> inputs{
        {a, transposes_a ? Shape{a_batch, k, m} : Shape{a_batch, m, k}},
        {b, transposes_b ? Shape{b_batch, n, k} : Shape{b_batch, k, n}}};
    const Settings settings{{"transpose_a", transposes_a ? "true" : "false"},
                            {"transpose_b", transposes_b ? "true" : "false"}};
    const auto compare = [&] {
      EXPECT_TRUE(run<T>("matmul", shape, inputs, settings) == expected);
    };
    std::is_integral_v<T> ? compare() : for_each_version("matmul", compare);
  }

  void check_each_transposition(Product product) {
    for (const int both : {0, 1, 2, 3}) {
      product.transposes_a = both / 2 != 0;
      product.transposes_b = both % 2 != 0;
      check<float>(product);
    }
  }
};

GANTRY_CONFORMANCE_SUITE(Matmul, MatmulTest);

TEST_P(Matmul, TilesWithRaggedEdges) {
  check<float>({67, 37, 131});
  check<float>({33, 47, 19, true, true, 3, 3});
}

TEST_P(Matmul, MatrixTimesVectors) {
  check<float>({37, 1, 4099});
  check<float>({3, 1031, 67});
}

TEST_P(Matmul, VectorsLoseTheirAxisAsInNumPy) {
  if (!builds_quickly()) GTEST_SKIP();
  const Values matrix(std::vector<float>{1, 2, 3, 4, 5, 6}, {2, 3});
  const std::vector<float> three{1, 10, 100};
  EXPECT_THAT(run<float>("matmul", {2}, {matrix, three}), ElementsAre(321, 654));
  EXPECT_THAT(run<float>("matmul", {3}, {std::vector<float>{1, 10}, matrix}),
              ElementsAre(41, 52, 63));
  EXPECT_THAT(run<float>("matmul", {1}, {three, three}), ElementsAre(10101));
}

TEST_P(Matmul, EmptyFactorsGiveZerosOrNothing) {
  for (const Product& product : {Product{5, 3, 0}, {1, 1, 0}, {0, 3, 2}, {3, 0, 2}})
    check<float>(product);
}

TEST_P(Matmul, EveryWayOfMultiplying) {
  if (!builds_quickly()) GTEST_SKIP();
  for (const Product& product : std::initializer_list<Product>{{1, 1, 1},
                                                               {7, 5, 3},
                                                               {71, 67, 521},
                                                               {2, 3, 70001},
                                                               {1100, 2, 600},
                                                               {9, 17, 33, {}, {}, 1, 3}}) {
    check_each_transposition(product);
  }
  for (const Product& product : std::initializer_list<Product>{{1, 1, 200003},
                                                               {4099, 3, 3},
                                                               {2, 4, 3, true, true, 4099, 4099},
                                                               {3, 2, 2, {}, {}, 1, 4099},
                                                               {19, 1, 300, {}, {}, 5, 5},
                                                               {5, 9, 4, true, {}, 3, 1},
                                                               {1409, 1283, 9},
                                                               {700, 645, 17}}) {
    check<float>(product);
  }
}

TEST_P(Matmul, OtherDtypes) {
  if (!builds_quickly()) GTEST_SKIP();
  for (const Product& product : {Product{35, 37, 300, false, true}, {1, 37, 3001}}) {
    check<std::int8_t>(product);
    check<std::int64_t>(product);
    check<std::complex<float>>(product);
    if (!device().supports(GANTRY_FEATURE_FP64)) continue;
    check<double>(product);
    check<std::complex<double>>(product);
  }
}

TEST_P(Matmul, HalvesAreAddedUpAsFloats) {
  if (!builds_quickly()) GTEST_SKIP();
  constexpr Half kOne{0x3c00};
  constexpr Half k4096{0x6c00};  // Adding ones in float16 stops at 2048.
  for (const std::uint64_t side : {1, 8}) {
    const std::vector ones(side * 4096, kOne);
    EXPECT_EQ(run<Half>("matmul", {side, side}, {{ones, {side, 4096}}, {ones, {4096, side}}}),
              std::vector(side * side, k4096));
  }
}

TEST_P(Matmul, Float32KeepsAllItsBits) {
  constexpr std::uint64_t kSide = 64;
  const std::vector a(kSide * kSide, 1 + 0x1p-20F);
  std::vector<float> identity(kSide * kSide);
  for (std::uint64_t i = 0; i < kSide; ++i) identity[i * kSide + i] = 1;
  EXPECT_TRUE(same(
      run<float>("matmul", {kSide, kSide}, {{a, {kSide, kSide}}, {identity, {kSide, kSide}}}), a));
}

TEST_P(Matmul, BadRequestsNameTheCause) {
  const std::vector<float> six(6);
  EXPECT_ERROR(INVALID_ARGUMENT,
               "'b' of shape [2, 3] has 2 rows, but 'a' of shape [2, 3] has 3 columns",
               run<float>("matmul", {2, 3}, {{six, {2, 3}}, {six, {2, 3}}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "'out' has the shape [3, 3], but must have [2, 2]",
               run<float>("matmul", {3, 3}, {{six, {2, 3}}, {six, {3, 2}}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "'out' is int32, but must be float32, as 'a' is",
               run<int>("matmul", {1}, {six, six}));
  EXPECT_ERROR(INVALID_ARGUMENT, "'b' is a batch of [3] matrices, but 'a' is one of [2]",
               run<float>("matmul", {2, 3, 2}, {{six, {2, 3, 1}}, {six, {3, 1, 2}}}));
}

}  // namespace
}  // namespace gantry::library_test
