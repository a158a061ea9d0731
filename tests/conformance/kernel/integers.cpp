// kernels/integers.cl
#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

__extension__ using Wide = __int128;

template <typename T>
constexpr int kBits = 8 * sizeof(T);

template <typename T>
std::vector<T> integer_samples() {
  constexpr T kMin = std::numeric_limits<T>::min(), kMax = std::numeric_limits<T>::max();
  const auto values = std::to_array<Wide>({0,
                                           1,
                                           -1,
                                           2,
                                           -3,
                                           7,
                                           8,
                                           16,
                                           31,
                                           32,
                                           33,
                                           64,
                                           65,
                                           -100,
                                           kMin,
                                           kMin + 1,
                                           kMax / 2 + 1,
                                           kMax - 1,
                                           kMax,
                                           0x1b2c3d4e5f60718a,
                                           -0x3cafe0123456789b});
  return {values.begin(), values.end()};
}

template <typename T>
T saturated(Exact value) {
  if (std::isnan(value)) return 0;
  return static_cast<T>(
      std::clamp<Exact>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

// A count wraps at the width of the left operand, which for a scalar is at least that of an int.
template <typename T>
Results shifts(T a, T b) {
  constexpr int kScalarMask = std::max(kBits<T>, 32) - 1, kVectorMask = kBits<T> - 1;
  const auto left = [&](int count) { return T(static_cast<std::uint64_t>(a) << count); };
  return {{"a << b", left(b & kScalarMask)},
          {"a >> b", T(a >> (b & kScalarMask))},
          {"a >> 67", T(a >> 3)},
          {"vector a << b", left(b & kVectorMask)},
          {"vector a >> b", T(a >> (b & kVectorMask))},
          {"a <<= b", left(b & kScalarMask)}};
}

// Where C leaves a quotient undefined any value will do, but nothing may trap.
template <typename T>
Results quotients(T a, T b) {
  const bool defined = b != 0 && Wide{a} / b <= std::numeric_limits<T>::max();
  const auto quotient = [&](const char* name) {
    return defined ? Result(name, a / b) : Result(name);
  };
  return {quotient("a / b"),
          defined ? Result("a % b", a % b) : Result("a % b"),
          quotient("vector a / b"),
          {"guarded a / b", b != 0 && b != T(-1) ? a / b : 1},
          {"a uniform division that no work-item reaches", 2},
          Result("a / zero")};
}

template <typename T>
Results integer_builtins(T a, T b) {
  using Unsigned = std::make_unsigned_t<T>;
  __extension__ using UnsignedWide = unsigned __int128;
  const Wide x = +a, y = +b;
  return {{"min", std::min(a, b)},
          {"max", std::max(a, b)},
          {"clamp", std::clamp<T>(a, 3, 100)},
          {"abs", T(std::max(x, -x))},
          {"abs_diff", T(std::max(x - y, y - x))},
          {"add_sat", saturated<T>(x + y)},
          {"sub_sat", saturated<T>(x - y)},
          {"hadd", (x + y) >> 1},
          {"rhadd", (x + y + 1) >> 1},
          {"mul_hi", T(UnsignedWide(x) * UnsignedWide(y) >> kBits<T>)},
          {"rotate", T(std::rotl(Unsigned(a), b & (kBits<T> - 1)))},
          {"clz", std::countl_zero(Unsigned(a))},
          {"popcount", std::popcount(Unsigned(a))},
          {"select", b != 0 ? b : a},
          {"bitselect", T((a & ~T{0x3c}) | (b & 0x3c))}};
}

template <typename T>
Column saturations(std::int64_t whole, float real) {
  return {{static_cast<Exact>(whole), real},
          {{"from long", saturated<T>(whole)},
           {"from ulong", saturated<T>(static_cast<std::uint64_t>(whole))},
           {"from int", saturated<T>(static_cast<std::int32_t>(whole))},
           {"from float", saturated<T>(real)},
           {"from float, rte", saturated<T>(std::nearbyint(real))},
           {"from float, rtp", saturated<T>(std::ceil(real))},
           {"from float, rtn", saturated<T>(std::floor(real))}}};
}

class IntegerTest : public TableTest {
 protected:
  template <typename T>
  void expect_integer_type(const std::string& type) const {
    const Pairs<T> inputs(integer_samples<T>());
    expect_table<T>(kernel("integers.cl", "shift_" + type), inputs, shifts<T>);
    expect_table<T>(kernel("integers.cl", "divide_" + type), inputs, quotients<T>, 0);
    expect_table<T>(kernel("integers.cl", "builtins_" + type), inputs, integer_builtins<T>);

    const std::vector<float> reals{0.5f,    -0.5f,    1.5f,  2.5f,    -2.7f,    127.5f,    -128.5f,
                                   255.5f,  32767.5f, 65536, 0x1p31f, -0x1p31f, 0x1p32f,   0x1p63f,
                                   0x1p64f, -1e30f,   3e9f,  1e19f,   INFINITY, -INFINITY, NAN};
    const auto wholes = integer_samples<std::int64_t>();
    const auto columns = tabulate<Column>(
        wholes.size(), [&](std::size_t i) { return saturations<T>(wholes[i], reals.at(i)); });
    auto table = poisoned_table<T>(columns);
    run(kernel("integers.cl", "saturate_" + type), {.global = {wholes.size()}}, table, wholes,
        reals);
    EXPECT_TRUE(matches(table, columns));
  }
};

GANTRY_CONFORMANCE_SUITE(Integers, IntegerTest);

TEST_P(Integers, Char) { expect_integer_type<std::int8_t>("char"); }
TEST_P(Integers, Uchar) { expect_integer_type<std::uint8_t>("uchar"); }
TEST_P(Integers, Short) { expect_integer_type<std::int16_t>("short"); }
TEST_P(Integers, Ushort) { expect_integer_type<std::uint16_t>("ushort"); }
TEST_P(Integers, Int) { expect_integer_type<std::int32_t>("int"); }
TEST_P(Integers, Uint) { expect_integer_type<std::uint32_t>("uint"); }
TEST_P(Integers, Long) { expect_integer_type<std::int64_t>("long"); }
TEST_P(Integers, Ulong) { expect_integer_type<std::uint64_t>("ulong"); }

TEST_P(Integers, BuiltinsOf24Bits) {
  expect_table<int>(kernel("integers.cl", "builtins_24_bit"), Pairs(integer_samples<int>()),
                    [](std::int16_t a, std::int16_t b) -> Results {
                      const std::uint32_t low_a = a & 0xffff, low_b = b & 0xffff;
                      return {{"mul24", a * b},
                              {"mad24", a * b + 7},
                              {"unsigned mul24", static_cast<int>(low_a * low_b)},
                              {"upsample", static_cast<int>(low_a << 16 | low_b)}};
                    });
}

TEST_P(Integers, ByteSwaps) {
  const Pairs inputs(integer_samples<int>());
  const auto low = [](std::uint32_t x) { return __builtin_bswap16(x); };
  const auto each = [&](std::uint32_t x) { return low(x >> 16) << 16 | low(x); };
  const auto whole = [](std::uint32_t x) { return static_cast<int>(__builtin_bswap32(x)); };
  const auto narrow = [&](int a, std::uint32_t b) -> Results {
    return {{"shifts", low(a)},   {"signed shifts", static_cast<std::int16_t>(low(a))},
            {"division", low(a)}, {"mul_hi", low(a)},
            {"rotate", low(a)},   {"swizzle", low(a)},
            {"upsample", low(a)}, {"truncated", low(b)},
            {"masked", low(b)},   {"yxwz", each(b)},
            {"wzyx", whole(b)},   {"halves", static_cast<int>(std::rotl(b, 16))}};
  };
  expect_table<int>(kernel("integers.cl", "byte_swaps"), inputs, narrow);
  expect_table<int>(kernel("integers.cl", "wide_byte_swaps"), inputs, [&](int a, int b) -> Results {
    return {{"low half", low(a)}, {"each half", each(b)}, {"whole", whole(b)}};
  });
}

TEST_P(Integers, SaturationIdioms) {
  const Pairs<std::uint64_t> inputs({0, 1, 77, 0x7F, 0x80, 0xFF, 0x7FFF, 0x8000, 0x7FFF'FFFF,
                                     0x8000'0000, 0xFFFF'FFFF, 1UL << 32, 1UL << 63, ~0UL});
  const auto reference = [](std::uint64_t a, std::uint64_t b) -> Results {
    const auto limited = [&]<typename T>(T /*type*/, int sign) {
      return static_cast<std::uint64_t>(
          saturated<T>(static_cast<Exact>(T(a)) + sign * static_cast<Exact>(T(b))));
    };
    return {
        {"add_sat", limited(std::uint64_t{}, 1)},    {"carry", limited(std::uint64_t{}, 1)},
        {"borrow", limited(std::uint64_t{}, -1)},    {"char sub_sat", limited(std::int8_t{}, -1)},
        {"char clamp", limited(std::int8_t{}, 1)},   {"short sub_sat", limited(std::int16_t{}, -1)},
        {"uchar carry", limited(std::uint8_t{}, 1)}, {"int sub_sat", limited(std::int32_t{}, -1)}};
  };
  expect_table<std::uint64_t>(kernel("integers.cl", "saturation_idioms"), inputs, reference);
}

TEST_P(Integers, BitsOfNarrowResults) {
  const Pairs<std::uint64_t> inputs({0, 1, 77, 0x7FFE, 0x7FFF, 0x8000, 0x8001, 0xFFFE, 0xFFFF});
  const auto reference = [](std::uint64_t a, std::uint64_t b) -> Results {
    const auto bits = [&](std::uint64_t x) -> std::uint64_t {
      const int distance = std::abs(static_cast<std::int16_t>(x) - static_cast<std::int16_t>(b));
      return std::popcount(static_cast<unsigned>(distance));
    };
    const std::uint64_t first = a % 2 == 0 ? bits(a) : static_cast<std::int16_t>(a);
    return {{"first", first}, {"second", bits(first)}};
  };
  expect_table<std::uint64_t>(kernel("integers.cl", "bits_of_distances"), inputs, reference);
}

TEST_P(Integers, FromNegativeMasks) {
  expect_table<std::uint32_t>(kernel("integers.cl", "saturate_masks"), Pairs<int>({0, 1, -1, 77}),
                              [](int, int) -> Results { return {{"uint", 0}, {"ushort", 0}}; });
}

TEST_P(Integers, FromFloatsOutOfRange) {
  const Pairs<float> inputs({-1.5f, 7.9f, 0x1p31f, -3e9f, 5e9f, 1e19f, -INFINITY, INFINITY, NAN});
  const auto reference = [](float x, float y) -> Results {
    return {{"(int)", saturated<std::int32_t>(x)},
            {"(uint)", saturated<std::uint32_t>(x)},
            {"(long)", saturated<std::int64_t>(x)},
            {"convert_int2", saturated<std::int32_t>(y)}};
  };
  expect_table<std::int64_t>(kernel("integers.cl", "cast_out_of_range"), inputs, reference);
}

}  // namespace
}  // namespace gantry::conformance
