#include "openblas/library.hpp"

#include <complex>
#include <mutex>
#include <type_traits>

#include "gantry/error.hpp"
#include "gantry/support/shared_library.hpp"
#include "gantry/support/text.hpp"

namespace gantry::cpu::openblas {
namespace {

// From cblas.h.
constexpr int kRowsFirst = 101;
constexpr int form_of(bool is_transposed) { return is_transposed ? 112 : 111; }

template <typename T>
struct Routines {
  Routines(const support::SharedLibrary& library, const std::string& prefix) {
    library.resolve(gemm, (prefix + "gemm").c_str());
    library.resolve(gemv, (prefix + "gemv").c_str());
  }

  // A complex number is passed by its address.
  using Scalar = std::conditional_t<std::is_floating_point_v<T>, T, const T*>;
  template <int kValue>
  static Scalar constant() {
    static constexpr T kNumber = kValue;
    if constexpr (std::is_floating_point_v<T>) {
      return kNumber;
    } else {
      return &kNumber;
    }
  }

  void multiply(int m, int n, int k, Matrix out, Matrix a, Matrix b) const {
    if (k > 0 && n == 1)
      return multiply_vector(m, k, out.start, out.pitch, a, b.start, b.is_transposed ? 1 : b.pitch);
    if (k > 0 && m == 1) {
      b.is_transposed = !b.is_transposed;
      return multiply_vector(n, k, out.start, 1, b, a.start, a.is_transposed ? a.pitch : 1);
    }
    gemm(kRowsFirst, form_of(a.is_transposed), form_of(b.is_transposed), m, n, k, constant<1>(),
         a.start, a.pitch, b.start, b.pitch, constant<0>(), out.start, out.pitch);
  }

  void multiply_vector(int length, int k, std::byte* out, int out_step, Matrix matrix,
                       const std::byte* vector, int step) const {
    // Some releases multiply what the output holds by zero, which a NaN survives.
    for (std::ptrdiff_t i = 0; i < length; ++i) reinterpret_cast<T*>(out)[i * out_step] = T{};
    const bool is_transposed = matrix.is_transposed;
    gemv(kRowsFirst, form_of(is_transposed), is_transposed ? k : length, is_transposed ? length : k,
         constant<1>(), matrix.start, matrix.pitch, vector, step, constant<1>(), out, out_step);
  }

  void (*gemm)(int order, int a_form, int b_form, int m, int n, int k, Scalar alpha, const void* a,
               int a_pitch, const void* b, int b_pitch, Scalar beta, void* c,
               int c_pitch) = nullptr;
  void (*gemv)(int order, int form, int rows, int columns, Scalar alpha, const void* a, int pitch,
               const void* x, int x_step, Scalar beta, void* y, int y_step) = nullptr;
};

// The library's thread count belongs to the process, and the host may use it too. It is 1 while any
// of our threads is inside, and is then put back.
class ThreadCount {
 public:
  explicit ThreadCount(const support::SharedLibrary& library) {
    library.resolve(get_, "openblas_get_num_threads");
    library.resolve(set_, "openblas_set_num_threads");
  }

  void lock() {
    const std::lock_guard guard(mutex_);
    if (inside_++ == 0) hosts_count_ = get_();
    set_(1);  // In a build for OpenMP, this holds only for the calling thread.
  }
  void unlock() {
    const std::lock_guard guard(mutex_);
    if (--inside_ == 0) set_(hosts_count_);
  }

 private:
  int (*get_)() = nullptr;
  void (*set_)(int count) = nullptr;
  std::mutex mutex_;  // Only tasks take it, and none runs during a fork.
  int inside_ = 0;
  int hosts_count_ = 0;
};

struct Library {
  Library() {
    int (*threading)() = nullptr;
    file.resolve(threading, "openblas_get_parallel");
    if (threading() == 0) {
      throw Error(GANTRY_ERROR_UNAVAILABLE,
                  "the installed OpenBLAS is a serial build, which threads may not share");
    }
  }

  // Builds with 64-bit integers have other names.
  support::SharedLibrary file{"libopenblas.so.0", "OpenBLAS"};
  ThreadCount single_thread{file};
  Routines<float> float32{file, "cblas_s"};
  Routines<double> float64{file, "cblas_d"};
  Routines<std::complex<float>> complex64{file, "cblas_c"};
  Routines<std::complex<double>> complex128{file, "cblas_z"};
};

Library& library() {
  static Library& instance = *new Library;  // Workers may outlive static destructors.
  return instance;
}

}  // namespace

void load() { library(); }

unsigned vector_bytes() {
  const char* (*core_name)() = nullptr;
  library().file.resolve(core_name, "openblas_get_corename");
  const std::string core = support::to_lower(core_name());
  if (core == "prescott" || core == "nehalem" || core == "barcelona") return 16;
  return core == "sandybridge" || core == "haswell" || core == "zen" ? 32 : 64;
}

void multiply(gantry_dtype dtype, std::size_t batch, int m, int n, int k, Matrix out, Matrix a,
              Matrix b) {
  Library& blas = library();
  const std::lock_guard inside(blas.single_thread);
  for (std::size_t i = 0; i < batch; ++i) {
    switch (dtype) {
      case GANTRY_DTYPE_FLOAT32: blas.float32.multiply(m, n, k, out, a, b); break;
      case GANTRY_DTYPE_FLOAT64: blas.float64.multiply(m, n, k, out, a, b); break;
      case GANTRY_DTYPE_COMPLEX64: blas.complex64.multiply(m, n, k, out, a, b); break;
      default: blas.complex128.multiply(m, n, k, out, a, b);
    }
    for (Matrix* matrix : {&out, &a, &b}) matrix->start += matrix->stride;
  }
}

}  // namespace gantry::cpu::openblas
