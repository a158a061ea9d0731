// The fixture for operations, on every backend; conformance/harness.hpp says how to choose those.
//
//   GANTRY_CONFORMANCE_SUITE(Transpose, LibraryTest);
//   TEST_P(Transpose, SwapsAxes) {
//     EXPECT_THAT(run<int>("transpose", {2, 1}, {{std::vector{1, 2}, {1, 2}}}), ElementsAre(1, 2));
//   }
#pragma once

#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common/expect_error.hpp"
#include "conformance/harness.hpp"

namespace gantry::library_test {

using conformance::check_each;
using conformance::same;

using Shape = std::vector<std::uint64_t>;
using Settings = std::vector<std::pair<std::string, std::string>>;

// An operand's contents, on the host.
struct Values {
  // With no shape, it has one axis.
  template <typename T>
  Values(const std::vector<T>& values, Shape sizes = {})
      : Values(dtype_of<T>(), std::as_bytes(std::span(values)), std::move(sizes)) {}
  Values(gantry_dtype type, std::span<const std::byte> contents, Shape sizes = {});
  // For an output: bytes that no test expects.
  static Values poisoned(gantry_dtype dtype, const Shape& shape);

  template <typename T>
  std::vector<T> as() const {
    const auto* first = reinterpret_cast<const T*>(bytes.data());
    return {first, first + bytes.size() / sizeof(T)};
  }

  gantry_dtype dtype;
  std::vector<std::byte> bytes;
  Shape shape;
};

// Seeded whole numbers from `lowest` to `highest`, so that sums of floats can be exact.
std::vector<std::int64_t> random_numbers(std::size_t count, std::int64_t lowest,
                                         std::int64_t highest, std::uint64_t seed);
template <typename T>
std::vector<T> random_values(std::size_t count, std::int64_t lowest, std::int64_t highest,
                             std::uint64_t seed = 1) {
  const std::vector<std::int64_t> numbers = random_numbers(count, lowest, highest, seed);
  return {numbers.begin(), numbers.end()};
}

class LibraryTest : public conformance::BackendTest {
 protected:
  // Whether a wide sweep is affordable, or asked for. Drivers take up to a second for each kernel.
  static bool builds_quickly();

  // Runs an operation, and gives every operand as it is afterwards. Each is a view that starts an
  // odd number of elements into its allocation, and a write outside it fails the test.
  std::vector<Values> run_all(const std::string& operation, std::vector<Values> operands,
                              const Settings& settings = {}) const;
  // For an operation with one output.
  template <typename Out>
  std::vector<Out> run(const std::string& operation, const Shape& shape, std::vector<Values> inputs,
                       const Settings& settings = {}) const {
    inputs.insert(inputs.begin(), Values::poisoned(dtype_of<Out>(), shape));
    return run_all(operation, std::move(inputs), settings).front().as<Out>();
  }

  // Calls `body` for each version of the operation that the backend has, with `run` and `run_all`
  // pinned to it. Elsewhere they use the version that serves by default.
  void for_each_version(const std::string& operation, const std::function<void()>& body);

 private:
  Device pinned_;
};

}  // namespace gantry::library_test
