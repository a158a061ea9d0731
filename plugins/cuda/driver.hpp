// The CUDA driver API, opened at run time.
#pragma once

#include <cuda.h>

#include <string>

// Newer headers rename this function to a version that drivers before 12.8 lack.
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);

// cuda.h renames some of these to the version that it declares, such as cuMemAlloc_v2.
#define GANTRY_CUDA_FUNCTIONS(X)    \
  X(cuCtxGetCurrent)                \
  X(cuCtxGetDevice)                 \
  X(cuCtxPopCurrent)                \
  X(cuCtxPushCurrent)               \
  X(cuDeviceGet)                    \
  X(cuDeviceGetAttribute)           \
  X(cuDeviceGetCount)               \
  X(cuDeviceGetName)                \
  X(cuDeviceGetUuid)                \
  X(cuDevicePrimaryCtxRelease)      \
  X(cuDevicePrimaryCtxRetain)       \
  X(cuDeviceTotalMem)               \
  X(cuDriverGetVersion)             \
  X(cuEventCreate)                  \
  X(cuEventDestroy)                 \
  X(cuEventElapsedTime)             \
  X(cuEventQuery)                   \
  X(cuEventRecord)                  \
  X(cuEventSynchronize)             \
  X(cuFuncGetAttribute)             \
  X(cuFuncSetAttribute)             \
  X(cuGetErrorName)                 \
  X(cuGetErrorString)               \
  X(cuGraphAddKernelNode)           \
  X(cuGraphAddMemcpyNode)           \
  X(cuGraphAddMemsetNode)           \
  X(cuGraphCreate)                  \
  X(cuGraphDestroy)                 \
  X(cuGraphExecDestroy)             \
  X(cuGraphExecKernelNodeSetParams) \
  X(cuGraphExecMemcpyNodeSetParams) \
  X(cuGraphExecMemsetNodeSetParams) \
  X(cuGraphInstantiateWithFlags)    \
  X(cuGraphLaunch)                  \
  X(cuInit)                         \
  X(cuLaunchKernel)                 \
  X(cuMemAlloc)                     \
  X(cuMemFree)                      \
  X(cuMemFreeHost)                  \
  X(cuMemHostAlloc)                 \
  X(cuMemHostGetDevicePointer)      \
  X(cuMemcpyAsync)                  \
  X(cuMemsetD16Async)               \
  X(cuMemsetD2D32Async)             \
  X(cuMemsetD32Async)               \
  X(cuMemsetD8Async)                \
  X(cuModuleGetFunction)            \
  X(cuModuleLoadDataEx)             \
  X(cuModuleUnload)                 \
  X(cuPointerGetAttribute)          \
  X(cuStreamCreate)                 \
  X(cuStreamDestroy)                \
  X(cuStreamGetCtx)                 \
  X(cuStreamSynchronize)

// Null before kFirstReflectingDriver. Only native kernels need them, and graphs gain from one.
#define GANTRY_CUDA_REFLECTION_FUNCTIONS(X) \
  X(cuFuncGetName)                          \
  X(cuFuncGetParamInfo)                     \
  X(cuGraphAddDependencies_v2)              \
  X(cuModuleEnumerateFunctions)             \
  X(cuModuleGetFunctionCount)

namespace gantry::cuda {

inline constexpr int kFirstReflectingDriver = 12'040;

class Driver {
 public:
  // Opens and initialises the driver, which makes no context. Throws GANTRY_ERROR_UNAVAILABLE if it
  // is missing or too old, or finds no GPU.
  Driver();

  // The newest CUDA that the driver runs: 13000 for 13.0.
  int version() const { return version_; }
  std::string version_text() const;

  // Throws unless `result` is success. `action` completes "CUDA could not ...".
  void check(CUresult result, const char* action) const {
    if (result != CUDA_SUCCESS) fail(result, action);
  }

  std::string describe(CUresult result) const;

  CUdevice device(int id) const;
  int attribute(CUdevice device, CUdevice_attribute which) const;

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is a member's name.
#define GANTRY_DECLARE(name) decltype(&::name) name = nullptr;
  GANTRY_CUDA_FUNCTIONS(GANTRY_DECLARE)
  GANTRY_CUDA_REFLECTION_FUNCTIONS(GANTRY_DECLARE)
#undef GANTRY_DECLARE

 private:
  [[noreturn]] void fail(CUresult result, const char* action) const;

  int version_ = 0;
};

}  // namespace gantry::cuda
