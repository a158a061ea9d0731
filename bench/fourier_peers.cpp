#include "fourier_peers.hpp"

#include <fftw3.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "runners/nvidia.hpp"

#if __has_include(<cufft.h>)
#include <cufft.h>
#endif

namespace gantry::bench {
namespace {

using Kind = Fourier::Kind;

// How the lines of an array lie, in the terms of both libraries.
struct Strides {
  explicit Strides(const Fourier& what)
      : length(static_cast<int>(what.length)),
        lines(static_cast<int>(what.outer * what.inner)),
        step(static_cast<int>(what.inner)),
        in_length(what.kind == Kind::ToReal ? length / 2 + 1 : length),
        out_length(what.kind == Kind::FromReal ? length / 2 + 1 : length) {}

  int in_distance() const { return step == 1 ? in_length : 1; }
  int out_distance() const { return step == 1 ? out_length : 1; }

  int length;
  int lines;
  int step;
  int in_length;
  int out_length;
};

// The two precisions differ in their prefix and in the types behind their pointers.
class Fftw {
 public:
  explicit Fftw(bool is_double)
      : library_(is_double ? "libfftw3_omp.so.3" : "libfftw3f_omp.so.3", "FFTW"),
        prefix_(is_double ? "fftw_" : "fftwf_") {}

  template <typename Function>
  Function* find(const std::string& name) const {
    return find_function<Function>(library_, (prefix_ + name).c_str());
  }

 private:
  support::SharedLibrary library_;
  std::string prefix_;
};

}  // namespace

PlannedFourier plan_fftw(const Fourier& what, void* out, void* in, int threads) {
  using PlanComplex = void*(int, const int*, int, void*, const int*, int, int, void*, const int*,
                            int, int, int, unsigned);
  using PlanReal = void*(int, const int*, int, void*, const int*, int, int, void*, const int*, int,
                         int, unsigned);
  const Fftw fftw(what.is_double);
  fftw.find<int()>("init_threads")();
  fftw.find<void(int)>("plan_with_nthreads")(threads);

  const Strides at(what);
  const auto plan_with = [&](auto* function, auto... sign) {
    return function(1, &at.length, at.lines, in, nullptr, at.step, at.in_distance(), out, nullptr,
                    at.step, at.out_distance(), sign..., FFTW_MEASURE | FFTW_PRESERVE_INPUT);
  };
  const std::string suffix = what.kind == Kind::FromReal ? "_r2c"
                             : what.kind == Kind::ToReal ? "_c2r"
                                                         : "";
  const std::shared_ptr<void> plan(
      suffix.empty() ? plan_with(fftw.find<PlanComplex>("plan_many_dft"),
                                 what.kind == Kind::Inverse ? FFTW_BACKWARD : FFTW_FORWARD)
                     : plan_with(fftw.find<PlanReal>("plan_many_dft" + suffix)),
      fftw.find<void(void*)>("destroy_plan"));
  if (!plan) throw std::runtime_error("FFTW has no plan");
  const auto execute = fftw.find<void(void*, void*, void*)>("execute_dft" + suffix);
  return [plan, execute](void* to, void* from) { execute(plan.get(), from, to); };
}

#if __has_include(<cufft.h>)

namespace {

struct CufftPlan {
  CufftPlan(const Fourier& what, void* stream) {
    const bool is_double = what.is_double;
    const cufftType type = what.kind == Kind::FromReal ? (is_double ? CUFFT_D2Z : CUFFT_R2C)
                           : what.kind == Kind::ToReal ? (is_double ? CUFFT_Z2D : CUFFT_C2R)
                                                       : (is_double ? CUFFT_Z2Z : CUFFT_C2C);
    Strides at(what);
    check(cufftPlanMany(&handle, 1, &at.length, &at.in_length, at.step, at.in_distance(),
                        &at.out_length, at.step, at.out_distance(), type, at.lines));
    check(cufftSetStream(handle, static_cast<cudaStream_t>(stream)));
  }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() { cufftDestroy(handle); }

  static void check(cufftResult result) {
    if (result != CUFFT_SUCCESS) throw std::runtime_error("cuFFT error " + std::to_string(result));
  }

  support::SharedLibrary library{"libcufft.so." + std::to_string(CUFFT_VER_MAJOR), "cuFFT"};
  BENCH_IMPORT(cufftDestroy);
  BENCH_IMPORT(cufftPlanMany);
  BENCH_IMPORT(cufftSetStream);
  using Execute = cufftResult(cufftHandle, void*, void*, int);
  Execute* execute = find_function<Execute>(library, "cufftXtExec");
  cufftHandle handle = 0;
};

}  // namespace

PlannedFourier plan_cufft(const Fourier& what, void* stream) {
  const bool is_inverse = what.kind == Kind::Inverse || what.kind == Kind::ToReal;
  return [plan = std::make_shared<CufftPlan>(what, stream), is_inverse](void* out, void* in) {
    CufftPlan::check(
        plan->execute(plan->handle, in, out, is_inverse ? CUFFT_INVERSE : CUFFT_FORWARD));
  };
}

#else

PlannedFourier plan_cufft(const Fourier& /*what*/, void* /*stream*/) {
  throw std::runtime_error("this was built without the CUDA toolkit");
}

#endif

}  // namespace gantry::bench
