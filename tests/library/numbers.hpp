// Arrays of any real dtype as exact numbers, so that one reference serves them all.
#pragma once

#include <array>

#include "library_test.hpp"

namespace gantry::library_test {

using conformance::Exact;
using Numbers = std::vector<Exact>;

inline constexpr std::array kRealDtypes{
    GANTRY_DTYPE_BOOL,   GANTRY_DTYPE_INT8,    GANTRY_DTYPE_UINT8,   GANTRY_DTYPE_INT16,
    GANTRY_DTYPE_UINT16, GANTRY_DTYPE_INT32,   GANTRY_DTYPE_UINT32,  GANTRY_DTYPE_INT64,
    GANTRY_DTYPE_UINT64, GANTRY_DTYPE_FLOAT16, GANTRY_DTYPE_FLOAT32, GANTRY_DTYPE_FLOAT64};

std::uint64_t count_of(const Shape& shape);
// Floats are rounded to the nearest. Integers must fit.
Values values_of(gantry_dtype dtype, const Numbers& numbers, const Shape& shape = {});
Numbers numbers_of(const Values& values);
// Every bit is random, so floats are of all sizes and some are NaNs.
Values random_bits(gantry_dtype dtype, const Shape& shape);
// NaNs are equal to each other.
testing::AssertionResult same_numbers(const Numbers& actual, const Numbers& expected);

struct NumbersTest : LibraryTest {
  // Runs an operation with one output and one input.
  Numbers compute(const std::string& operation, gantry_dtype dtype, const Shape& shape,
                  const Values& in, const Settings& settings = {}) const {
    return numbers_of(run_all(operation, {Values::poisoned(dtype, shape), in}, settings).front());
  }
  // The cpu backend has kernels of its own kind, and takes all `cases`. The others run a GPU's, and
  // have time to build only the first `few`; PoCL has time for one.
  template <typename T>
  static std::vector<T> affordable(std::vector<T> cases, std::ptrdiff_t few) {
    if (backend().starts_with("opencl")) few = 1;
    if (!is_thorough()) cases.erase(cases.begin() + few, cases.end());
    return cases;
  }
  // On the cpu backend, or wherever GANTRY_TEST_THOROUGH is set.
  static bool is_thorough();
};

}  // namespace gantry::library_test
