#include "cublas.hpp"

#include <fmt/core.h>

#include <complex>
#include <cstdint>

#include "gantry/names.hpp"
#include "gantry/support/matrix_product.hpp"
#include "toolkit.hpp"

namespace gantry::cuda {
namespace {

// Not every toolkit has cublas_api.h, so its few names that matter are repeated here.
enum class BlasStatus : int { Success = 0, AllocationFailed = 3 };
enum class BlasTranspose : int { No = 0, Yes = 1 };
enum class BlasData : int { Real32 = 0, Real64 = 1, Real16 = 2, Complex32 = 4, Complex64 = 5 };
enum class BlasCompute : int { Float = 68, Double = 70, Tf32 = 77 };
constexpr int kDefaultAlgorithm = -1;
constexpr int kNoReducedPrecisionSums = 16;

struct CublasApi {
  CublasApi() {
    const support::SharedLibrary library =
        open_toolkit_library("cuBLAS", {{13, "libcublas.so.13"}, {12, "libcublas.so.12"}});
    library.resolve(create, "cublasCreate_v2");
    library.resolve(destroy, "cublasDestroy_v2");
    library.resolve(set_stream, "cublasSetStream_v2");
    library.resolve(set_math_mode, "cublasSetMathMode");
    library.resolve(status_text, "cublasGetStatusString");
    library.resolve(gemm, "cublasGemmEx_64");
    library.resolve(batched_gemm, "cublasGemmStridedBatchedEx_64");
  }

  void check(BlasStatus status, const char* action) const {
    if (status == BlasStatus::Success) return;
    throw Error(
        status == BlasStatus::AllocationFailed ? GANTRY_ERROR_OUT_OF_MEMORY : GANTRY_ERROR_DEVICE,
        fmt::format("cuBLAS could not {}: {}", action, status_text(status)));
  }

  using Size = std::uint64_t;
  BlasStatus (*create)(void** handle) = nullptr;
  BlasStatus (*destroy)(void* handle) = nullptr;
  BlasStatus (*set_stream)(void* handle, CUstream stream) = nullptr;
  BlasStatus (*set_math_mode)(void* handle, int mode) = nullptr;
  const char* (*status_text)(BlasStatus status) = nullptr;
  BlasStatus (*gemm)(void* handle, BlasTranspose, BlasTranspose, Size m, Size n, Size k,
                     const void* alpha, CUdeviceptr a, BlasData, Size a_pitch, CUdeviceptr b,
                     BlasData, Size b_pitch, const void* beta, CUdeviceptr c, BlasData,
                     Size c_pitch, BlasCompute, int algorithm) = nullptr;
  BlasStatus (*batched_gemm)(void* handle, BlasTranspose, BlasTranspose, Size m, Size n, Size k,
                             const void* alpha, CUdeviceptr a, BlasData, Size a_pitch,
                             Size a_stride, CUdeviceptr b, BlasData, Size b_pitch, Size b_stride,
                             const void* beta, CUdeviceptr c, BlasData, Size c_pitch, Size c_stride,
                             Size batch, BlasCompute, int algorithm) = nullptr;
};

const CublasApi& cublas_api() {
  static const CublasApi api;
  return api;
}

BlasData data_type_of(gantry_dtype dtype) {
  switch (dtype) {
    case GANTRY_DTYPE_FLOAT16: return BlasData::Real16;
    case GANTRY_DTYPE_FLOAT32: return BlasData::Real32;
    case GANTRY_DTYPE_FLOAT64: return BlasData::Real64;
    case GANTRY_DTYPE_COMPLEX64: return BlasData::Complex32;
    default: return BlasData::Complex64;
  }
}

BlasCompute compute_type_of(const support::MatrixProduct& product) {
  if (scalar_of(product.dtype) == GANTRY_DTYPE_FLOAT64) return BlasCompute::Double;
  const bool rounds = product.allows_tf32 && product.dtype != GANTRY_DTYPE_FLOAT16;
  return rounds ? BlasCompute::Tf32 : BlasCompute::Float;
}

}  // namespace

void Cublas::load() { cublas_api(); }

Cublas::Cublas(const Context& context, CUstream stream) : context_(context) {
  const CublasApi& api = cublas_api();
  const Context::Scope current(context_);
  api.check(api.create(&handle_), "start");
  try {
    api.check(api.set_stream(handle_, stream), "take the stream");
    api.check(api.set_math_mode(handle_, kNoReducedPrecisionSums), "set its precision");
  } catch (const Error&) {
    api.destroy(handle_);
    throw;
  }
}

Cublas::~Cublas() {
  const auto destroy = [](void* handle) {
    cublas_api().destroy(handle);
    return CUDA_SUCCESS;
  };
  context_.release<void*>(destroy, handle_);
}

// cuBLAS has columns first, so it is asked for the transpose: out' = b' a'.
void Cublas::multiply(const support::MatrixProduct& product, CUdeviceptr out, CUdeviceptr a,
                      CUdeviceptr b) const {
  // Each of these serves as a real number too, and the zero as either precision.
  static constexpr std::complex<float> kFloatOne = 1;
  static constexpr std::complex<double> kDoubleOne = 1;
  static constexpr std::complex<double> kZero = 0;

  const CublasApi& api = cublas_api();
  const auto a_form = static_cast<BlasTranspose>(product.a_is_transposed);
  const auto b_form = static_cast<BlasTranspose>(product.b_is_transposed);
  const BlasData type = data_type_of(product.dtype);
  const BlasCompute compute = compute_type_of(product);
  const void* one =
      compute == BlasCompute::Double ? static_cast<const void*>(&kDoubleOne) : &kFloatOne;
  const std::uint64_t m = product.m;
  const std::uint64_t n = product.n;

  const Context::Scope current(context_);
  const BlasStatus status =
      product.batch == 1
          ? api.gemm(handle_, b_form, a_form, n, m, product.k, one, b, type, product.b_pitch(), a,
                     type, product.a_pitch(), &kZero, out, type, n, compute, kDefaultAlgorithm)
          : api.batched_gemm(handle_, b_form, a_form, n, m, product.k, one, b, type,
                             product.b_pitch(), product.b_stride, a, type, product.a_pitch(),
                             product.a_stride, &kZero, out, type, n, m * n, product.batch, compute,
                             kDefaultAlgorithm);
  api.check(status, "multiply the matrices");
}

}  // namespace gantry::cuda
