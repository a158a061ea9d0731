#include "blas.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "gantry/support/shared_library.hpp"

namespace gantry::bench::operations {
namespace {

// A function that is declared by the types of the arguments that it is called with.
class Routine {
 public:
  Routine(const support::SharedLibrary& library, const std::string& name) {
    library.resolve(address_, name.c_str());
  }

  template <typename Result = void, typename... Arguments>
  Result call(Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(address_)(arguments...);
  }
  template <typename... Arguments>
  void call_cublas(Arguments... arguments) const {
    if (call<int>(arguments...) != 0) throw std::runtime_error("a call of cuBLAS failed");
  }

 private:
  void (*address_)() = nullptr;
};

struct CublasPeer {
  explicit CublasPeer(void* stream) {
    Routine(library, "cublasCreate_v2").call_cublas(&handle);
    Routine(library, "cublasSetStream_v2").call_cublas(handle, stream);
  }
  static const CublasPeer& on(void* stream) {
    static const CublasPeer peer(stream);
    return peer;
  }

  support::SharedLibrary library{"libcublas.so", "cuBLAS"};
  void* handle = nullptr;
};

// The sizes as BLAS takes them. For gemv, `rows` and `columns` are those of the matrix in memory.
template <typename T>
struct BlasArguments {
  BlasArguments(const ProductShape& shape, const Addresses& at)
      : m(static_cast<int>(shape.m)),
        n(static_cast<int>(shape.n)),
        k(static_cast<int>(shape.k)),
        batch(static_cast<int>(shape.batch)),
        a_form(shape.transposes_a),
        b_form(shape.transposes_b),
        out(at.at<T>(0)),
        a(at.at<T>(1)),
        b(at.at<T>(2)) {}

  static constexpr T kOne = 1;
  static constexpr T kZero = 0;

  int m, n, k, batch;
  int a_form, b_form;  // 1 if transposed.
  T* out;
  const T* a;
  const T* b;
  int a_pitch = a_form ? m : k;
  int b_pitch = b_form ? k : n;
  std::int64_t a_size = std::int64_t{m} * k;
  std::int64_t b_size = std::int64_t{k} * n;
  std::int64_t out_size = std::int64_t{m} * n;

  bool is_gemv = batch == 1 && (m == 1 || n == 1);
  const T* matrix = n == 1 ? a : b;
  const T* vector = n == 1 ? b : a;
  int matrix_form = n == 1 ? a_form : 1 - b_form;
  int rows = matrix_form ? k : m * n;
  int columns = matrix_form ? m * n : k;
};

// cuBLAS has columns first.
template <typename T>
std::function<void()> prepare_cublas(const ProductShape& shape, const Addresses& at) {
  const CublasPeer& cublas = CublasPeer::on(at.cuda_stream);
  const BlasArguments<T> x(shape, at);
  const char* kind = x.is_gemv ? "gemv_v2" : x.batch == 1 ? "gemm_v2" : "gemmStridedBatched";
  const Routine routine(cublas.library, std::string(sizeof(T) == 4 ? "cublasS" : "cublasD") + kind);
  return [x, routine, handle = cublas.handle] {
    if (x.is_gemv) {
      routine.call_cublas(handle, 1 - x.matrix_form, x.columns, x.rows, &x.kOne, x.matrix,
                          x.columns, x.vector, 1, &x.kZero, x.out, 1);
    } else if (x.batch == 1) {
      routine.call_cublas(handle, x.b_form, x.a_form, x.n, x.m, x.k, &x.kOne, x.b, x.b_pitch, x.a,
                          x.a_pitch, &x.kZero, x.out, x.n);
    } else {
      routine.call_cublas(handle, x.b_form, x.a_form, x.n, x.m, x.k, &x.kOne, x.b, x.b_pitch,
                          x.b_size, x.a, x.a_pitch, x.a_size, &x.kZero, x.out, x.n, x.out_size,
                          x.batch);
    }
  };
}

template <typename T>
std::function<void()> prepare_openblas(const ProductShape& shape, const Addresses& at) {
  constexpr int kRowsFirst = 101;
  constexpr int kPlain = 111;
  const BlasArguments<T> x(shape, at);
  // Or its idle threads would spin for 2^28 cycles, all through the next contender's turn.
  setenv("OPENBLAS_THREAD_TIMEOUT", "22", /*replace=*/0);
  const Routine routine(
      {"libopenblas.so.0", "OpenBLAS"},
      std::string(sizeof(T) == 4 ? "cblas_s" : "cblas_d") + (x.is_gemv ? "gemv" : "gemm"));
  if (x.is_gemv) {
    std::fill_n(x.out, x.out_size, T{});
    return [=] {
      routine.call(kRowsFirst, kPlain + x.matrix_form, x.rows, x.columns, x.kOne, x.matrix,
                   x.columns, x.vector, 1, x.kZero, x.out, 1);
    };
  }
  return [=] {
    for (int i = 0; i < x.batch; ++i) {
      routine.call(kRowsFirst, kPlain + x.a_form, kPlain + x.b_form, x.m, x.n, x.k, x.kOne,
                   x.a + i * x.a_size, x.a_pitch, x.b + i * x.b_size, x.b_pitch, x.kZero,
                   x.out + i * x.out_size, x.n);
    }
  };
}

}  // namespace

Peer cublas_product(const ProductShape& shape) {
  const auto prepare =
      shape.dtype == GANTRY_DTYPE_FLOAT32 ? prepare_cublas<float> : prepare_cublas<double>;
  return {"cuBLAS", std::bind_front(prepare, shape)};
}

Peer openblas_product(const ProductShape& shape) {
  const auto prepare =
      shape.dtype == GANTRY_DTYPE_FLOAT32 ? prepare_openblas<float> : prepare_openblas<double>;
  return {"OpenBLAS", std::bind_front(prepare, shape)};
}

Peer cublas_transpose(std::uint64_t rows, std::uint64_t columns) {
  return {"cuBLAS",
          [m = static_cast<int>(rows), n = static_cast<int>(columns)](const Addresses& at) {
            const CublasPeer& cublas = CublasPeer::on(at.cuda_stream);
            return [=, handle = cublas.handle, geam = Routine(cublas.library, "cublasSgeam")] {
              const float one = 1;
              const float zero = 0;
              geam.call_cublas(handle, 1, 0, m, n, &one, at.operands[1], n, &zero, at.operands[0],
                               m, at.operands[0], m);
            };
          }};
}

}  // namespace gantry::bench::operations
