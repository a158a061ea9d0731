// The counterpart of `allocate_and_free`: CUDA's own stream-ordered pool, through the driver API.
#include <benchmark/benchmark.h>
#include <cuda.h>

#include "runners/cuda_driver.hpp"

namespace gantry::bench {
namespace {

void allocate_and_free_in_cuda(benchmark::State& state) try {
  const CudaDriver driver;
  const PrimaryContext context(driver);
  driver.check(driver.cuCtxSetCurrent(context.handle()));
  const auto allocate_and_free = [&] {
    CUdeviceptr address = 0;
    driver.check(driver.cuMemAllocAsync(&address, 100000 * sizeof(float), nullptr));
    driver.check(driver.cuMemFreeAsync(address, nullptr));
  };
  allocate_and_free();  // This one fills the pool.
  while (state.KeepRunning()) allocate_and_free();
  driver.check(driver.cuStreamSynchronize(nullptr));
} catch (const std::exception& error) {
  state.SkipWithError(error.what());
}

BENCHMARK(allocate_and_free_in_cuda)->UseRealTime();

}  // namespace
}  // namespace gantry::bench
