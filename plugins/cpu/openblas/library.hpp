// OpenBLAS, opened at first use, and kept to the thread that calls it.
//
// The device's own threads share out the work, so `num_threads` holds, a child of fork needs
// nothing, and no second pool competes for the cores.
#pragma once

#include <cstddef>

#include "gantry/c/base.h"

namespace gantry::cpu::openblas {

// Throws GANTRY_ERROR_UNAVAILABLE if the library is not installed.
void load();

// The size of the registers that its kernels use. On a processor that is newer than the library,
// they are narrower than they could be.
unsigned vector_bytes();

// Part of a matrix, rows first.
struct Matrix {
  std::byte* start;
  int pitch;
  bool is_transposed;
  std::size_t stride;  // Bytes to the next of a batch.
};

// `batch` times out[m, n] = a[m, k] b[k, n], for float32, float64 and their complex dtypes.
void multiply(gantry_dtype dtype, std::size_t batch, int m, int n, int k, Matrix out, Matrix a,
              Matrix b);

}  // namespace gantry::cpu::openblas
