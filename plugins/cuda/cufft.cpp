#include "cufft.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gantry/names.hpp"
#include "gantry/sdk/rounding.hpp"
#include "gantry/support/fourier.hpp"
#include "toolkit.hpp"

namespace gantry::cuda {
namespace {

// Not every toolkit has cufft.h, so its few names that matter are repeated here.
enum class FftStatus : int { Success = 0, AllocationFailed = 2 };
enum class FftType : int { Real32 = 0x2a, Complex32 = 0x29, Real64 = 0x6a, Complex64 = 0x69 };
enum class FftDirection : int { Forward = -1, Inverse = 1 };

constexpr std::size_t kMostPlans = 16;
constexpr std::size_t kWorkAlignment = 256;

struct CufftApi {
  CufftApi() {
    const support::SharedLibrary library =
        open_toolkit_library("cuFFT", {{13, "libcufft.so.12"}, {12, "libcufft.so.11"}});
    library.resolve(create, "cufftCreate");
    library.resolve(destroy, "cufftDestroy");
    library.resolve(set_auto_allocation, "cufftSetAutoAllocation");
    library.resolve(set_stream, "cufftSetStream");
    library.resolve(set_work_area, "cufftSetWorkArea");
    library.resolve(make_plan, "cufftMakePlanMany64");
    library.resolve(execute, "cufftXtExec");
  }

  using Size = std::uint64_t;
  FftStatus (*create)(int* plan) = nullptr;
  FftStatus (*destroy)(int plan) = nullptr;
  FftStatus (*set_auto_allocation)(int plan, int allocates) = nullptr;
  FftStatus (*set_stream)(int plan, CUstream stream) = nullptr;
  FftStatus (*set_work_area)(int plan, CUdeviceptr area) = nullptr;
  FftStatus (*make_plan)(int plan, int rank, const Size* lengths, const Size* in_lengths,
                         Size in_step, Size in_distance, const Size* out_lengths, Size out_step,
                         Size out_distance, FftType, Size lines, std::size_t* work_size) = nullptr;
  FftStatus (*execute)(int plan, CUdeviceptr in, CUdeviceptr out, FftDirection) = nullptr;
};

const CufftApi& cufft_api() {
  static const CufftApi api;
  return api;
}

void check_cufft(FftStatus status, const char* action) {
  if (status == FftStatus::Success) return;
  throw Error(
      status == FftStatus::AllocationFailed ? GANTRY_ERROR_OUT_OF_MEMORY : GANTRY_ERROR_DEVICE,
      fmt::format("cuFFT could not {} (error {})", action, static_cast<int>(status)));
}

FftType fft_type_of(const support::FourierProblem& problem) {
  const bool is_double = problem.real_type == GANTRY_DTYPE_FLOAT64;
  if (problem.has_real_input) return is_double ? FftType::Real64 : FftType::Real32;
  return is_double ? FftType::Complex64 : FftType::Complex32;
}

}  // namespace

struct Cufft::Shape {
  bool operator==(const Shape&) const = default;

  FftType type;
  std::uint64_t lines;
  std::uint64_t step;
  std::uint64_t length;
  std::uint64_t bins;
};

class Cufft::Plan {
 public:
  Plan(const Context& context, CUstream stream, const Shape& shape)
      : shape_(shape), handle_(context, destroy) {
    const CufftApi& api = cufft_api();
    int created = 0;
    check_cufft(api.create(&created), "start");
    *handle_.out() = created;
    check_cufft(api.set_auto_allocation(created, 0), "give up its work area");
    const bool is_rows = shape.step == 1;
    check_cufft(api.make_plan(created, 1, &shape.length, &shape.length, shape.step,
                              is_rows ? shape.length : 1, &shape.bins, shape.step,
                              is_rows ? shape.bins : 1, shape.type, shape.lines, &work_size_),
                "plan the transform");
    check_cufft(api.set_stream(created, stream), "take the stream");
  }

  const Shape& shape() const { return shape_; }
  int handle() const { return *handle_.get(); }
  std::size_t work_size() const { return work_size_; }

 private:
  using Handle = std::optional<int>;  // Zero may be a plan.

  static CUresult destroy(Handle handle) {
    cufft_api().destroy(*handle);
    return CUDA_SUCCESS;
  }

  Shape shape_;
  Owned<Handle> handle_;
  std::size_t work_size_ = 0;
};

void Cufft::load() { cufft_api(); }

Cufft::Cufft(const Context& context, CUstream stream) : context_(context), stream_(stream) {}
Cufft::~Cufft() = default;

void Cufft::transform(const support::FourierProblem& problem, CUdeviceptr out, CUdeviceptr in) {
  const Context::Scope current(context_);
  const Plan& plan = plan_for(
      {fft_type_of(problem), problem.lines(), problem.inner, problem.length, problem.out_length});

  // cuFFT reads real numbers in aligned pairs, and a view may start between two.
  const std::size_t real_size = size_of(problem.real_type);
  const std::size_t copied =
      in % (2 * real_size) == 0 ? 0 : problem.lines() * problem.length * real_size;
  const std::size_t skipped = align_up(copied, kWorkAlignment);
  const CUdeviceptr area = work_area(skipped + plan.work_size());
  if (copied != 0) current->check(current->cuMemcpyAsync(area, in, copied, stream_), "copy");

  const CufftApi& api = cufft_api();
  if (plan.work_size() != 0) {
    check_cufft(api.set_work_area(plan.handle(), area + skipped), "take its work area");
  }
  check_cufft(api.execute(plan.handle(), copied != 0 ? area : in, out,
                          problem.is_inverse ? FftDirection::Inverse : FftDirection::Forward),
              "transform");
}

const Cufft::Plan& Cufft::plan_for(const Shape& shape) {
  if (const auto known = std::ranges::find(plans_, shape, &Plan::shape); known != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, known);
    return plans_.front();
  }
  if (plans_.size() == kMostPlans) {
    finish();
    plans_.pop_back();
  }
  return plans_.emplace_front(context_, stream_, shape);
}

CUdeviceptr Cufft::work_area(std::size_t size) {
  if (size > work_size_) {
    const Driver& driver = context_.driver();
    finish();
    work_size_ = 0;
    work_area_.emplace(context_, driver.cuMemFree);
    driver.check(driver.cuMemAlloc(work_area_->out(), size), "allocate cuFFT's work area");
    work_size_ = size;
  }
  return work_area_ ? work_area_->get() : 0;
}

// Queued transforms may still be using what is about to go.
void Cufft::finish() const {
  const Driver& driver = context_.driver();
  driver.check(driver.cuStreamSynchronize(stream_), "wait");
}

}  // namespace gantry::cuda
