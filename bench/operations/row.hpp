// One row of the table: an operation at one size, and the peers that it is timed against.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gantry/dtype.hpp"

// Compiles a peer's plain loop for each width of vector, and picks one when the program starts.
// The body of an OpenMP region is a function of its own, which this does not reach.
#define BENCH_VECTORISED \
  __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))

namespace gantry::bench::operations {

using Shape = std::vector<std::uint64_t>;

// An operand on the host.
struct Data {
  static Data output(gantry_dtype dtype, Shape shape);
  // Seeded, and spread evenly from `lowest` up to `highest`.
  static Data random(gantry_dtype dtype, Shape shape, double lowest, double highest);

  std::uint64_t count() const;

  gantry_dtype dtype;
  Shape shape;
  std::vector<std::byte> bytes;  // Empty for an output.
};

// Where a peer finds the operands, outputs first.
struct Addresses {
  template <typename T>
  T* at(std::size_t index) const {
    return static_cast<T*>(operands[index]);
  }

  std::vector<void*> operands;
  void* cuda_stream = nullptr;  // For a peer on the GPU, whose context is current.
};

struct Peer {
  std::string name;  // Empty if there is none.
  // Does what need not be timed, and returns what queues the work once. May throw.
  std::function<std::function<void()>(const Addresses&)> prepare;
};

// A peer with nothing to prepare.
Peer host_peer(std::string name, std::function<void(const Addresses&)> run);

// Copies half as many bytes as all the operands hold: the floor for work that only streams. Its
// results are not compared.
Peer copy_peer();

struct Problem {
  std::vector<Data> operands;  // Outputs first.
  std::vector<std::pair<std::string, std::string>> settings = {};
  Peer host_peer = {};  // For devices that are the processor.
  Peer cuda_peer = {};  // For GPUs.
  // Computes the right outputs on the host. If it is null, the peer's outputs are the right ones.
  std::function<void(const Addresses&)> reference = {};
  // The largest error that passes, as a fraction of the largest right value.
  double tolerance = 0;
};

struct Row {
  std::string operation;
  std::string size;  // Such as "float32 1024x1024".
  std::function<Problem()> make;
};

using Rows = std::vector<Row>;

// Each file of rows has one of these, which main.cpp calls.
void add_convert_rows(Rows& rows);
void add_convolve_rows(Rows& rows);
void add_matmul_rows(Rows& rows);
void add_primitive_rows(Rows& rows);
void add_transpose_rows(Rows& rows);
void add_fft_rows(Rows& rows);

}  // namespace gantry::bench::operations
