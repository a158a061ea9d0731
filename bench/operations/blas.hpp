// cuBLAS and OpenBLAS as peers, called directly. Both are opened at run time.
#pragma once

#include <cstdint>

#include "row.hpp"

namespace gantry::bench::operations {

// `batch` products of [m, k] by [k, n], in float32 or float64.
struct ProductShape {
  gantry_dtype dtype;
  std::uint64_t m;
  std::uint64_t n;
  std::uint64_t k;
  std::uint64_t batch = 1;
  bool transposes_a = false;
  bool transposes_b = false;
};

// Each calls gemv if m or n is 1. OpenBLAS uses its own threads.
Peer cublas_product(const ProductShape& shape);
Peer openblas_product(const ProductShape& shape);
// cublasSgeam, of a float32 matrix.
Peer cublas_transpose(std::uint64_t rows, std::uint64_t columns);

}  // namespace gantry::bench::operations
