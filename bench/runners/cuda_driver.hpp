// As much of CUDA's driver API as the benchmarks call.
#pragma once

#include <cuda.h>

#include <stdexcept>
#include <string>

#include "nvidia.hpp"

namespace gantry::bench {

struct CudaDriver {
  void check(CUresult result) const {
    if (result == CUDA_SUCCESS) return;
    const char* name = nullptr;
    cuGetErrorName(result, &name);
    throw std::runtime_error(name != nullptr ? name : "CUDA error " + std::to_string(result));
  }

  support::SharedLibrary library{"libcuda.so.1", "the NVIDIA driver"};
  BENCH_IMPORT(cuCtxSetCurrent);
  BENCH_IMPORT(cuDeviceGet);
  BENCH_IMPORT(cuDeviceGetAttribute);
  BENCH_IMPORT(cuDeviceGetName);
  BENCH_IMPORT(cuDevicePrimaryCtxRelease);
  BENCH_IMPORT(cuDevicePrimaryCtxRetain);
  BENCH_IMPORT(cuGetErrorName);
  BENCH_IMPORT(cuInit);
  BENCH_IMPORT(cuLaunchKernel);
  BENCH_IMPORT(cuMemAlloc);
  BENCH_IMPORT(cuMemAllocAsync);
  BENCH_IMPORT(cuMemFree);
  BENCH_IMPORT(cuMemFreeAsync);
  BENCH_IMPORT(cuMemcpyDtoD);
  BENCH_IMPORT(cuMemcpyDtoH);
  BENCH_IMPORT(cuMemcpyHtoD);
  BENCH_IMPORT(cuModuleGetFunction);
  BENCH_IMPORT(cuModuleLoadData);
  BENCH_IMPORT(cuModuleUnload);
  BENCH_IMPORT(cuStreamSynchronize);
};

// That of the first GPU.
class PrimaryContext {
 public:
  explicit PrimaryContext(const CudaDriver& driver) : driver_(driver) {
    driver_.check(driver_.cuInit(0));
    driver_.check(driver_.cuDeviceGet(&device_, 0));
    driver_.check(driver_.cuDevicePrimaryCtxRetain(&handle_, device_));
  }
  PrimaryContext(const PrimaryContext&) = delete;
  PrimaryContext& operator=(const PrimaryContext&) = delete;
  ~PrimaryContext() { driver_.cuDevicePrimaryCtxRelease(device_); }

  CUdevice device() const { return device_; }
  CUcontext handle() const { return handle_; }

 private:
  const CudaDriver& driver_;
  CUdevice device_ = 0;
  CUcontext handle_ = nullptr;
};

}  // namespace gantry::bench
