#include "fft.hpp"

#include "cufft.hpp"
#include "device.hpp"
#include "gantry/names.hpp"
#include "gantry/support/fourier.hpp"
#include "memory.hpp"

namespace gantry::cuda {
namespace {

// Why the problem is left to another version, or null.
const char* obstacle_to_cufft(const support::FourierProblem& problem) {
  if (problem.normalizes) return "it does not normalise";
  if (problem.length < 3) return "it is not meant for so short a length";
  if (problem.outer > 1 && problem.inner > 1) return "it takes only the first or the last axis";
  if (problem.has_real_output || (problem.has_real_input && problem.inner > 1)) {
    return "it would overwrite the input";
  }
  if (problem.has_real_input && (problem.is_inverse || problem.out_length == problem.length)) {
    return "it gives only half the forward transform of a real signal";
  }
  return nullptr;
}

}  // namespace

sdk::OperationDescription Fft::describe() {
  sdk::OperationDescription description = support::FourierProblem::describe();
  description.version = "cufft";
  description.backend = "cuda";
  description.priority = 100;
  return description;
}

void Fft::probe(const gantry_device_info& /*device*/) { Cufft::load(); }

void Fft::answer(const sdk::OperationRequest& request, sdk::Answer answer) {
  const auto problem = support::FourierProblem::of(request);
  if (problem.is_empty()) return;
  if (const char* obstacle = obstacle_to_cufft(problem))
    throw Error(GANTRY_ERROR_UNSUPPORTED, obstacle);
  Cufft::load();
  answer.call<Device, Queue>([problem](Device& /*device*/, Queue& queue,
                                       const gantry_region* buffers) {
    const std::size_t real_size = size_of(problem.real_type);
    const CUdeviceptr out = aligned_address_of(buffers[0], 2 * real_size, "fft");
    const CUdeviceptr in =
        aligned_address_of(buffers[1], problem.has_real_input ? real_size : 2 * real_size, "fft");
    queue.with_library([&] { queue.cufft().transform(problem, out, in); });
  });
}

}  // namespace gantry::cuda
