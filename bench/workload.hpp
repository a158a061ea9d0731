// A workload: one launch, its data and the result it must give, with nothing of any compute API.
#pragma once

#include <cstddef>
#include <cstring>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace gantry::bench {

using Bytes = std::vector<std::byte>;

struct Argument {
  enum class Kind { Buffer, Value, Local };

  Kind kind;
  Bytes bytes;  // A buffer's first contents, or a value. Of local memory only the size counts.
  // Set for an output. Says what is wrong with it after one run, or returns "".
  std::function<std::string(const Bytes&)> check;
};

struct Workload {
  std::vector<std::size_t> global;
  std::vector<std::size_t> local;  // Empty: the implementation chooses.
  std::vector<Argument> arguments;
};

// `name` is that of the kernel, and of its file in kernels/.
struct Benchmark {
  std::string name;
  Workload (*make)();
};

// The lists that the files in workloads/ define.
std::vector<Benchmark> numeric_benchmarks();
std::vector<Benchmark> grid_benchmarks();
std::vector<Benchmark> group_benchmarks();

// So little work that its time is that of a launch and a wait.
Benchmark latency_benchmark();

// How far a result may be from the reference.
struct Tolerance {
  double error = 0;     // As a share of the expected value, or of 1 if that is more.
  double outliers = 0;  // The share of elements that may be further off, for chaotic results.
};

std::string compare(const std::vector<double>& actual, const std::vector<double>& expected,
                    Tolerance tolerance);

Argument value(int number);
Argument value(float number);
Argument local_memory(std::size_t bytes);

template <typename T>
Argument input(const std::vector<T>& values) {
  const auto bytes = std::as_bytes(std::span{values});
  return {Argument::Kind::Buffer, {bytes.begin(), bytes.end()}};
}

template <typename T>
Argument in_out(const std::vector<T>& initial, std::vector<double> expected, Tolerance tolerance) {
  Argument argument = input(initial);
  argument.check = [expected = std::move(expected), tolerance](const Bytes& bytes) {
    std::vector<T> actual(expected.size());
    std::memcpy(actual.data(), bytes.data(), bytes.size());
    return compare({actual.begin(), actual.end()}, expected, tolerance);
  };
  return argument;
}

// A buffer of T that starts as zeros.
template <typename T>
Argument output(const std::vector<double>& expected, Tolerance tolerance = {}) {
  return in_out(std::vector<T>(expected.size()), expected, tolerance);
}

// Uniform random data, the same in every run.
class Random {
 public:
  template <typename T>
  std::vector<T> values(std::size_t count, T low, T high) {
    using Distribution =
        std::conditional_t<std::is_integral_v<T>, std::uniform_int_distribution<long>,
                           std::uniform_real_distribution<double>>;
    Distribution distribution(low, high);
    std::vector<T> result(count);
    for (T& element : result) element = static_cast<T>(distribution(engine_));
    return result;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace gantry::bench
