#include "numbers.hpp"

#include <cmath>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "gantry/support/scalar_type.hpp"

namespace gantry::library_test {

std::uint64_t count_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies{});
}

Values values_of(gantry_dtype dtype, const Numbers& numbers, const Shape& shape) {
  Values values(dtype, std::vector<std::byte>(numbers.size() * size_of(dtype)), shape);
  support::with_scalar_type(dtype, [&]<typename T>(T) {
    std::copy(numbers.begin(), numbers.end(), reinterpret_cast<T*>(values.bytes.data()));
  });
  return values;
}

Numbers numbers_of(const Values& values) {
  Numbers numbers(values.bytes.size() / size_of(values.dtype));
  support::with_scalar_type(values.dtype, [&]<typename T>(T) {
    std::copy_n(reinterpret_cast<const T*>(values.bytes.data()), numbers.size(), numbers.data());
  });
  return numbers;
}

Values random_bits(gantry_dtype dtype, const Shape& shape) {
  const std::uint64_t size = count_of(shape) * size_of(dtype);
  if (dtype == GANTRY_DTYPE_BOOL) return values_of(dtype, random_values<Exact>(size, 0, 1), shape);
  const auto words = random_numbers(size / 8 + 1, INT64_MIN, INT64_MAX, size);
  return {dtype, std::as_bytes(std::span(words)).first(size), shape};
}

testing::AssertionResult same_numbers(const Numbers& actual, const Numbers& expected) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " numbers, not " << expected.size();
  }
  return check_each(actual.size(), [&](std::size_t i) {
    if (actual[i] == expected[i] || (std::isnan(actual[i]) && std::isnan(expected[i]))) {
      return std::string();
    }
    return std::to_string(actual[i]) + ", not " + std::to_string(expected[i]);
  });
}

bool NumbersTest::is_thorough() {
  return builds_quickly() || std::getenv("GANTRY_TEST_THOROUGH") != nullptr;
}

}  // namespace gantry::library_test
