// cuFFT, opened at first use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>

#include "context.hpp"

namespace gantry::support {
struct FourierProblem;
}  // namespace gantry::support

namespace gantry::cuda {

// The latest plans of one stream, and the work area that they share. It serves one thread at a
// time.
class Cufft {
 public:
  // Throws GANTRY_ERROR_UNAVAILABLE if the library is not installed.
  static void load();

  Cufft(const Context& context, CUstream stream);
  ~Cufft();
  Cufft(const Cufft&) = delete;
  Cufft& operator=(const Cufft&) = delete;

  // Complex to complex, or rows of reals to half their bins. `outer` or `inner` is 1.
  void transform(const support::FourierProblem& problem, CUdeviceptr out, CUdeviceptr in);

 private:
  struct Shape;
  class Plan;

  const Plan& plan_for(const Shape& shape);
  CUdeviceptr work_area(std::size_t size);
  void finish() const;

  const Context& context_;
  CUstream stream_;
  std::list<Plan> plans_;  // The latest first.
  std::optional<Owned<CUdeviceptr>> work_area_;
  std::size_t work_size_ = 0;
};

}  // namespace gantry::cuda
