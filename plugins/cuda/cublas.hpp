// cuBLAS, opened at first use.
#pragma once

#include "context.hpp"

namespace gantry::support {
struct MatrixProduct;
}  // namespace gantry::support

namespace gantry::cuda {

// A handle, which queues its work on one stream and serves one thread at a time.
class Cublas {
 public:
  // Throws GANTRY_ERROR_UNAVAILABLE if the library is not installed.
  static void load();

  Cublas(const Context& context, CUstream stream);
  ~Cublas();
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;

  // The dtype is a float or complex, and no size is 0.
  void multiply(const support::MatrixProduct& product, CUdeviceptr out, CUdeviceptr a,
                CUdeviceptr b) const;

 private:
  const Context& context_;
  void* handle_ = nullptr;
};

}  // namespace gantry::cuda
