#include <fmt/core.h>

#include <cmath>
#include <cstdlib>
#include <limits>
#include <random>

#include "fourier_reference.hpp"
#include "library_test.hpp"

namespace gantry::library_test {
namespace {

using testing::ElementsAre;
using Point = std::complex<float>;

// What the input and the output are.
enum class Sides { Complex, RealToHalf, RealToAll, HalfToReal, AllToReal };

struct Transform {
  std::uint64_t in_length() const { return sides == Sides::HalfToReal ? length / 2 + 1 : length; }
  std::uint64_t out_length() const { return sides == Sides::RealToHalf ? length / 2 + 1 : length; }
  bool has_real_input() const { return sides == Sides::RealToHalf || sides == Sides::RealToAll; }
  bool has_real_output() const { return sides == Sides::HalfToReal || sides == Sides::AllToReal; }

  std::uint64_t length;
  Sides sides = Sides::Complex;
  bool is_inverse = false;
  std::uint64_t outer = 3;
  std::uint64_t inner = 1;
};

// An array of real or complex numbers, as their parts.
template <typename Real>
struct Lines {
  ExactPoint at(std::uint64_t line, std::uint64_t n) const {
    const std::uint64_t index = (line / shape[2] * shape[1] + n) * shape[2] + line % shape[2];
    return is_real ? ExactPoint(parts[index]) : ExactPoint(parts[2 * index], parts[2 * index + 1]);
  }
  gantry_dtype dtype() const { return is_real ? dtype_of<Real>() : dtype_of<std::complex<Real>>(); }

  Shape shape;
  bool is_real;
  std::vector<Real> parts = {};
};

// The root of the mean square error, over that of the right bins.
template <typename Real>
double relative_error(const Transform& what, const Lines<Real>& in, const Lines<Real>& out) {
  long double errors = 0;
  long double squares = 0;
  for (std::uint64_t line = 0; line < what.outer * what.inner; ++line) {
    std::vector<ExactPoint> points(what.length);
    for (std::uint64_t n = 0; n < what.length; ++n) {
      points[n] = n < what.in_length() ? in.at(line, n) : std::conj(points[what.length - n]);
    }
    const std::vector<ExactPoint> bins = exact_transform(std::move(points), what.is_inverse);
    for (std::uint64_t k = 0; k < what.out_length(); ++k) {
      const ExactPoint right = out.is_real ? bins[k].real() : bins[k];
      errors += std::norm(out.at(line, k) - right);
      squares += std::norm(right);
    }
  }
  return static_cast<double>(std::sqrt(errors / squares));
}

struct FftTest : LibraryTest {
  template <typename Real = float>
  void check(const Transform& what) {
    SCOPED_TRACE(fmt::format("[{}, {}, {}] of {}, sides {}, inverse {}", what.outer, what.length,
                             what.inner, name_of(dtype_of<Real>()), static_cast<int>(what.sides),
                             what.is_inverse));
    Lines<Real> in{{what.outer, what.in_length(), what.inner}, what.has_real_input()};
    Lines<Real> out{{what.outer, what.out_length(), what.inner}, what.has_real_output()};
    const std::uint64_t count = what.outer * what.in_length() * what.inner;
    in.parts = random_values<Real>(in.is_real ? count : 2 * count, -99999, 99999, what.length);
    const Values input(in.dtype(), std::as_bytes(std::span(in.parts)), in.shape);

    for_each_version("fft", [&] {
      std::vector<Values> after;
      try {
        after = run_all("fft", {Values::poisoned(out.dtype(), out.shape), input},
                        {{"axis", "1"}, {"inverse", what.is_inverse ? "true" : "false"}});
      } catch (const Error& error) {
        // Only a vendor's version may decline.
        EXPECT_EQ(error.status(), GANTRY_ERROR_UNSUPPORTED);
        EXPECT_THAT(error.what(), testing::HasSubstr("cufft"));
        return;
      }
      EXPECT_TRUE(after[1].bytes == input.bytes) << "the input has changed";
      out.parts = after[0].as<Real>();
      const double error = relative_error(what, in, out) / std::numeric_limits<Real>::epsilon();
      EXPECT_LT(error, 1 + std::log2(what.length) / 4);
    });
  }
};

GANTRY_CONFORMANCE_SUITE(Fft, FftTest);

TEST_P(Fft, GoesForwardUnlessAskedAndDoesNotNormalize) {
  const std::vector<Point> delayed{0, 4, 0, 0};
  EXPECT_THAT(run<Point>("fft", {4}, {delayed}),
              ElementsAre(Point(4, 0), Point(0, -4), Point(-4, 0), Point(0, 4)));
  EXPECT_THAT(run<Point>("fft", {4}, {delayed}, {{"inverse", "true"}, {"normalize", "true"}}),
              ElementsAre(Point(1, 0), Point(0, 1), Point(-1, 0), Point(0, -1)));
}

TEST_P(Fft, EachKindOfPlanIsAccurate) {
  check({.length = 1664, .is_inverse = true});
  check({.length = 128, .sides = Sides::RealToHalf, .outer = 37});
  check({.length = 37, .sides = Sides::HalfToReal, .inner = 5});
  check({.length = 49152, .outer = 1});
  if (device().supports(GANTRY_FEATURE_FP64)) check<double>({.length = 60});
}

// These would take minutes where kernels are slow to build.
TEST_P(Fft, EveryRadixAndSideIsAccurate) {
  if (!builds_quickly()) GTEST_SKIP();
  for (const std::uint64_t length : {1, 2, 31, 9 * 10, 11 * 12, 14 * 15, 16 * 17, 8192}) {
    check({.length = length, .is_inverse = length % 2 == 1});
  }
  for (const Sides sides :
       {Sides::RealToHalf, Sides::RealToAll, Sides::HalfToReal, Sides::AllToReal}) {
    check({.length = 15, .sides = sides, .is_inverse = true});
    check({.length = 96, .sides = sides});
  }
  check<double>({.length = 8UL * 7 * 11 * 13, .sides = Sides::RealToHalf, .outer = 1});
  check({.length = 20011, .sides = Sides::RealToHalf, .outer = 7});
  check({.length = 70001, .outer = 1});
  check({.length = 48, .outer = 1001});
}

TEST_P(Fft, RandomTransformsAreAccurate) {
  const char* const asked = std::getenv("GANTRY_RANDOM_TRANSFORMS");
  const int count = asked != nullptr ? std::stoi(asked) : builds_quickly() ? 4 : 0;
  std::mt19937 engine(static_cast<unsigned>(testing::UnitTest::GetInstance()->random_seed()));
  if (asked == nullptr) engine.seed(1);
  const auto below = [&](std::uint64_t limit) { return engine() % limit; };
  for (int i = 0; i < count; ++i) {
    Transform what{.length = 1, .sides = static_cast<Sides>(below(5)), .is_inverse = below(2) == 0};
    const std::uint64_t least = 1ULL << below(asked != nullptr ? 18 : 10);
    while (what.length < least)
      what.length *= below(2) == 0 ? 2 : 2 + below(below(4) == 0 ? 60 : 8);
    const std::uint64_t most_lines = std::clamp<std::uint64_t>(100'000 / what.length, 2, 40);
    what.inner = below(3) == 0 ? 1 + below(most_lines) : 1;
    what.outer = 1 + below(most_lines / what.inner);
    if (what.length > 300'000) continue;
    below(3) == 0 && device().supports(GANTRY_FEATURE_FP64) ? check<double>(what) : check(what);
  }
}

TEST_P(Fft, WorksInPlace) {
  const Buffer data = device().upload(std::vector<Point>(4, 1));
  stream().run("fft", {data, data}).wait();
  EXPECT_THAT(data.read<Point>(), ElementsAre(Point(4), Point(0), Point(0), Point(0)));
}

TEST_P(Fft, NothingIsNoError) {
  EXPECT_TRUE(run<Point>("fft", {3, 0}, {{std::vector<float>{}, {3, 0}}}).empty());
  EXPECT_TRUE(run<Point>("fft", {0, 5}, {{std::vector<float>{}, {0, 8}}}).empty());
}

TEST_P(Fft, BadRequestsNameTheCause) {
  const Values reals(std::vector<float>(16), {2, 8});
  const Values points(std::vector<Point>(16), {2, 8});
  EXPECT_ERROR(INVALID_ARGUMENT, "'out' has 4 on axis 1 and 'in' has 8, so it must have 5 or 8",
               run<Point>("fft", {2, 4}, {reals}));
  EXPECT_ERROR(INVALID_ARGUMENT, "so it must have 8", run<Point>("fft", {2, 5}, {points}));
  EXPECT_ERROR(INVALID_ARGUMENT, "must have [2, 8]", run<Point>("fft", {3, 8}, {points}));
  EXPECT_ERROR(INVALID_ARGUMENT, "both real", run<float>("fft", {2, 8}, {reals}));
  EXPECT_ERROR(INVALID_ARGUMENT, "same precision", run<double>("fft", {2, 8}, {points}));
  EXPECT_ERROR(INVALID_ARGUMENT, "'in' is int32", run<Point>("fft", {2}, {std::vector{1, 2}}));
  EXPECT_ERROR(INVALID_ARGUMENT, "no axis 2", run<Point>("fft", {2, 8}, {points}, {{"axis", "2"}}));
}

}  // namespace
}  // namespace gantry::library_test
