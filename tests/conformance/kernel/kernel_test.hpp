// The fixture of the kernel tier: launches with guarded buffers, input data, and tables of results.
#pragma once

#include <cstdint>
#include <functional>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness.hpp"

namespace gantry::conformance {

inline constexpr Exact kPi = std::numbers::pi_v<Exact>;

using Words = std::vector<std::uint32_t>;

// The same for the same seed, everywhere.
Words random_words(std::size_t count, std::uint32_t seed = 1);

template <typename T, typename Function>
std::vector<T> tabulate(std::size_t count, Function element) {
  std::vector<T> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(element(i));
  return values;
}

// Two inputs that between them hold every pair of some values.
template <typename T>
struct Pairs {
  explicit Pairs(const std::vector<T>& values) {
    for (const T& first : values) {
      a.insert(a.end(), values.size(), first);
      b.insert(b.end(), values.begin(), values.end());
    }
  }

  std::size_t size() const { return a.size(); }

  std::vector<T> a, b;
};

// The arguments of one launch. A vector becomes a guarded buffer, which is read back into it
// afterwards or, if the vector is const, must still equal it.
class GuardedArguments {
 public:
  explicit GuardedArguments(Device device) : device_(std::move(device)) {}

  template <typename T>
  void add(std::vector<T>& values) {
    add_buffer(dtype_of<T>(), std::as_bytes(std::span{values}), values.data());
  }
  template <typename T>
  void add(const std::vector<T>& values) {
    add_buffer(dtype_of<T>(), std::as_bytes(std::span{values}), nullptr);
  }
  template <typename T>
  void add(const T& value) {
    arguments_.add(value);
  }

  void run(const Kernel& kernel, const Range& range) const;

 private:
  struct Bound {
    GuardedBuffer device;
    std::span<const std::byte> initial;
    void* result;  // Null for an input.
  };

  void add_buffer(gantry_dtype dtype, std::span<const std::byte> initial, void* result);

  Device device_;
  Arguments arguments_;
  std::vector<Bound> buffers_;
};

class KernelTest : public BackendTest {
 protected:
  template <typename... Values>
  void run(const Kernel& kernel, const Range& range, Values&&... values) const {
    GuardedArguments arguments(device());
    (arguments.add(values), ...);
    arguments.run(kernel, range);
  }
};

// A result passes if it is within either bound.
struct Tolerance {
  double ulps = 0;
  double absolute = 0;
};

// What one RESULT(...) of a kernel must be, for one work-item.
struct Result {
  template <typename T>
  Result(const char* expression, T exact, Tolerance allowed = {})
      : name(expression), value(static_cast<Exact>(exact)), tolerance(allowed) {}
  // Any value will do.
  explicit Result(const char* expression) : name(expression) {}

  const char* name;
  std::optional<Exact> value;
  Tolerance tolerance;
};

// The results of one work-item, in the order that its kernel writes them, and what it was given.
struct Column {
  std::vector<Exact> inputs;
  std::vector<Result> results;
};

// How many units in the last place lie between a result and its reference.
using Distance = double (*)(Exact actual, Exact exact);

testing::AssertionResult table_matches(const std::vector<Exact>& table, Distance distance,
                                       const std::vector<Column>& columns);

// Checks a table with a row for each RESULT and a column for each work-item.
template <typename T>
testing::AssertionResult matches(const std::vector<T>& table, const std::vector<Column>& columns) {
  const Distance distance = [](Exact actual, Exact exact) -> double {
    if constexpr (std::is_floating_point_v<T>) return ulp_error(static_cast<T>(actual), exact);
    return static_cast<double>(actual > exact ? actual - exact : exact - actual);
  };
  return table_matches({table.begin(), table.end()}, distance, columns);
}

template <typename T>
std::vector<T> poisoned_table(const std::vector<Column>& columns) {
  return poisoned<T>(columns.size() * columns.front().results.size());
}

// A fixture for kernels that take a table, two inputs and perhaps more.
class TableTest : public KernelTest {
 protected:
  // `reference` maps a work-item's two inputs to its results.
  template <typename Out, typename In, typename Reference, typename... Values>
  void expect_table(const Kernel& kernel, const Pairs<In>& inputs, Reference reference,
                    const Values&... more) const {
    std::vector<Column> columns(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const In a = inputs.a[i], b = inputs.b[i];
      columns[i] = {{static_cast<Exact>(a), static_cast<Exact>(b)}, reference(a, b)};
    }
    auto table = poisoned_table<Out>(columns);
    run(kernel, {.global = {inputs.size()}}, table, inputs.a, inputs.b, more...);
    EXPECT_TRUE(matches(table, columns)) << kernel.name();
  }
};

using Results = std::vector<Result>;

}  // namespace gantry::conformance
