// A workload: one launch, its data and the result it must give, with nothing of any compute API.
#pragma once

#include <string>
#include <vector>

#include "array.hpp"

namespace gantry::bench {

// Small data fits a core's own caches, and large data the last level. Huge data is well beyond
// that, or is enough work for a GPU.
enum class Size { Small, Large, Huge };

template <typename T>
T by_size(Size size, T small, T large, T huge) {
  if (size == Size::Small) return small;
  return size == Size::Large ? large : huge;
}

struct Argument {
  enum class Kind { Buffer, Value, Local };

  Kind kind;
  // A buffer's first contents, or a value. Of local memory only the size counts.
  std::span<const std::byte> bytes;
  std::shared_ptr<const void> owner;
  // Set for an output. Says what is wrong with it after one run, or returns "".
  std::function<std::string(const std::byte*)> check;
  bool is_updated = false;  // The kernel both reads and writes it.
};

struct Shape {
  std::vector<int> global;
  std::vector<int> local;  // Empty: the implementation chooses.
};

struct Workload {
  // With `local`, the global size is first rounded up to a multiple of it.
  Shape shape(bool with_local) const;
  // The bytes moved by a kernel that passes once over each buffer.
  double traffic() const;

  std::vector<int> global;
  std::vector<int> local;
  std::vector<Argument> arguments;
};

enum class Trait {
  None,
  NeedsLocalSize,
  Elementwise,  // On huge data, it only streams.
};

// `name` is that of the kernel, and of its file in `folder` of kernels/.
struct Benchmark {
  std::string name;
  Workload (*make)(Size);
  Trait trait = Trait::None;
  std::string folder;
};

// The lists that the files in workloads/ define.
std::vector<Benchmark> numeric_benchmarks();
std::vector<Benchmark> grid_benchmarks();
std::vector<Benchmark> group_benchmarks();
std::vector<Benchmark> elementwise_benchmarks();
std::vector<Benchmark> irregular_benchmarks();
std::vector<Benchmark> held_out_benchmarks();

// So little work, at any size, that its time is that of a launch and a wait.
Benchmark latency_benchmark();

// How far a result may be from the reference.
struct Tolerance {
  double error = 0;     // For integers, in units. Else as a share of the value, or of 1 if more.
  double outliers = 0;  // The share of elements that may be further off, for chaotic results.
};

// Defined for the types of OpenCL C that workloads use.
template <typename T>
std::string compare(const T* actual, const Array<T>& expected, Tolerance tolerance);

Argument value(int number);
Argument value(float number);
Argument local_memory(int bytes);

template <typename T>
Argument input(const Array<T>& values) {
  return {Argument::Kind::Buffer, values.bytes(), values.owner()};
}

template <typename T>
Argument in_out(const Array<T>& initial, const Array<T>& expected, Tolerance tolerance = {}) {
  const auto check = [=](const std::byte* bytes) {
    return compare(reinterpret_cast<const T*>(bytes), expected, tolerance);
  };
  return {Argument::Kind::Buffer, initial.bytes(), initial.owner(), check, true};
}

// A buffer that starts as zeros.
template <typename T>
Argument output(const Array<T>& expected, Tolerance tolerance = {}) {
  Argument argument = in_out(zeros<T>(expected.size()), expected, tolerance);
  argument.is_updated = false;
  return argument;
}

struct Extent {
  int area() const { return width * height; }
  bool is_border(int x, int y) const {
    return x == 0 || y == 0 || x == width - 1 || y == height - 1;
  }

  int width;
  int height;
};

template <typename T, typename Function>
Array<T> image_of(Extent extent, Function pixel) {
  const Array<T> image(extent.area());
  for_each_index(extent.height, [&](int y) {
    T* row = &image[y * extent.width];
    for (int x = 0; x < extent.width; ++x) row[x] = static_cast<T>(pixel(x, y));
  });
  return image;
}

// One work-item for each element or pixel, in groups of the usual size.
Workload over_array(int count, std::vector<Argument> arguments);
Workload over_image(Extent extent, std::vector<Argument> arguments);

// For a kernel that takes (c, a, b, n) and multiplies square matrices.
Workload matrix_product(int n);

}  // namespace gantry::bench
