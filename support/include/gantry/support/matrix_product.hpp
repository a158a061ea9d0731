// The operation `matmul`, as all its versions declare it and read its requests.
#pragma once

#include <cstdint>

#include "gantry/sdk/operation.hpp"

namespace gantry::support {

// A version adds its own name, backend and priority.
sdk::OperationDescription describe_matmul();

// For each of `batch` matrices, out[m, n] = a[m, k] b[k, n]. All are dense and rows first.
struct MatrixProduct {
  // Throws if the operands do not make a product.
  static MatrixProduct from(const sdk::OperationRequest& request);

  std::uint64_t output_count() const { return batch * m * n; }
  // The lengths of the rows that are in memory.
  std::uint64_t a_pitch() const { return a_is_transposed ? m : k; }
  std::uint64_t b_pitch() const { return b_is_transposed ? k : n; }

  gantry_dtype dtype;
  std::uint64_t batch;
  std::uint64_t m;
  std::uint64_t n;
  std::uint64_t k;
  bool a_is_transposed;  // Memory holds it as [k, m].
  bool b_is_transposed;  // Memory holds it as [n, k].
  // Elements from one matrix to the next. 0 where one serves the whole batch.
  std::uint64_t a_stride;
  std::uint64_t b_stride;
  bool allows_tf32;
};

}  // namespace gantry::support
