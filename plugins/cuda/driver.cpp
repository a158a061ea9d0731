#include "driver.hpp"

#include <fmt/format.h>

#include "gantry/error.hpp"
#include "gantry/support/shared_library.hpp"

namespace gantry::cuda {
namespace {

constexpr int kOldestDriver = 12'000;

// After one of these, every CUDA call in the process fails.
bool is_fatal(CUresult result) {
  // CUDA_ERROR_CONTAINED and CUDA_ERROR_TENSOR_MEMORY_LEAK, which older headers lack.
  constexpr int kContained = 226;
  constexpr int kTensorMemoryLeak = 721;
  switch (static_cast<int>(result)) {
    case kContained:
    case kTensorMemoryLeak:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_ECC_UNCORRECTABLE:
    case CUDA_ERROR_EXTERNAL_DEVICE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_MPS_CLIENT_TERMINATED:
    case CUDA_ERROR_NVLINK_UNCORRECTABLE: return true;
    default: return false;
  }
}

}  // namespace

Driver::Driver() {
  const support::SharedLibrary library("libcuda.so.1", "the NVIDIA driver");
  // The version comes first, because an old driver also lacks functions.
  library.resolve(cuDriverGetVersion, "cuDriverGetVersion");
  if (cuDriverGetVersion(&version_) == CUDA_SUCCESS && version_ < kOldestDriver) {
    throw Error(GANTRY_ERROR_UNAVAILABLE,
                fmt::format("the NVIDIA driver is too old: it runs CUDA {}, and Gantry needs 12.0 "
                            "(driver 525) or later",
                            version_text()));
  }
#define GANTRY_QUOTE(symbol) #symbol
#define GANTRY_RESOLVE(name) library.resolve(name, GANTRY_QUOTE(name));
  GANTRY_CUDA_FUNCTIONS(GANTRY_RESOLVE)
  if (version_ >= kFirstReflectingDriver) {
    GANTRY_CUDA_REFLECTION_FUNCTIONS(GANTRY_RESOLVE)
  }
#undef GANTRY_RESOLVE
#undef GANTRY_QUOTE
  if (const CUresult result = cuInit(0); result != CUDA_SUCCESS) {
    throw Error(GANTRY_ERROR_UNAVAILABLE, "the NVIDIA driver did not start: " + describe(result));
  }
}

std::string Driver::version_text() const {
  return fmt::format("{}.{}", version_ / 1000, version_ % 1000 / 10);
}

CUdevice Driver::device(int id) const {
  CUdevice found = 0;
  check(cuDeviceGet(&found, id), "find the device");
  return found;
}

int Driver::attribute(CUdevice device, CUdevice_attribute which) const {
  int value = 0;
  check(cuDeviceGetAttribute(&value, which, device), "describe the device");
  return value;
}

void Driver::fail(CUresult result, const char* action) const {
  if (is_fatal(result)) {
    throw Error(GANTRY_ERROR_DEVICE,
                fmt::format("a GPU fault has ended CUDA for this process: {}; restart the process",
                            describe(result)));
  }
  throw Error(result == CUDA_ERROR_OUT_OF_MEMORY ? GANTRY_ERROR_OUT_OF_MEMORY : GANTRY_ERROR_DEVICE,
              fmt::format("CUDA could not {}: {}", action, describe(result)));
}

std::string Driver::describe(CUresult result) const {
  const char* name = nullptr;
  const char* text = nullptr;
  if (cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      cuGetErrorString(result, &text) != CUDA_SUCCESS) {
    return fmt::format("error {}", static_cast<int>(result));
  }
  return fmt::format("{} ({})", text, name);
}

}  // namespace gantry::cuda
