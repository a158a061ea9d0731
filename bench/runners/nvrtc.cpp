// Compiles CUDA twins with NVRTC, with nothing of Gantry's code generation in between.
#include <cuda.h>
#include <fmt/core.h>
#include <nvrtc.h>

#include <array>
#include <cstdlib>
#include <stdexcept>

#include "nvidia.hpp"
#include "runner.hpp"

namespace gantry::bench {
namespace {

// From the toolkit at CUDA_PATH or in its usual place, or else from the loader's search path.
support::SharedLibrary open_from_toolkit(const std::string& file) {
  const char* toolkit = std::getenv("CUDA_PATH");
  try {
    return {fmt::format("{}/lib64/{}", toolkit != nullptr ? toolkit : "/usr/local/cuda", file),
            "NVRTC"};
  } catch (const std::exception&) {
    return {file, "NVRTC"};
  }
}

struct Nvrtc {
  // NVRTC opens its built-ins by name alone, and would not find them beside itself.
  Nvrtc() {
    int major = 0, minor = 0;
    check(nvrtcVersion(&major, &minor));
    open_from_toolkit(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
  }

  void check(nvrtcResult result) const {
    if (result != NVRTC_SUCCESS) throw std::runtime_error(nvrtcGetErrorString(result));
  }

  support::SharedLibrary library =
      open_from_toolkit(fmt::format("libnvrtc.so.{}", CUDA_VERSION / 1000));
  BENCH_IMPORT(nvrtcCompileProgram);
  BENCH_IMPORT(nvrtcCreateProgram);
  BENCH_IMPORT(nvrtcDestroyProgram);
  BENCH_IMPORT(nvrtcGetCUBIN);
  BENCH_IMPORT(nvrtcGetCUBINSize);
  BENCH_IMPORT(nvrtcGetErrorString);
  BENCH_IMPORT(nvrtcGetProgramLog);
  BENCH_IMPORT(nvrtcGetProgramLogSize);
  BENCH_IMPORT(nvrtcVersion);
};

}  // namespace

std::string compile_cuda_twin(const Source& source, int capability) {
  const Nvrtc nvrtc;
  nvrtcProgram program = nullptr;
  nvrtc.check(nvrtc.nvrtcCreateProgram(&program, source.cuda().c_str(),
                                       (source.kernel() + ".cu").c_str(), 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(
      &program, nvrtc.nvrtcDestroyProgram);
  const auto fetch = [&](auto* get_size, auto* get) {
    std::size_t size = 0;
    nvrtc.check(get_size(program, &size));
    std::string bytes(size, '\0');
    nvrtc.check(get(program, bytes.data()));
    return bytes;
  };

  // The second only spares functions the word __device__. Code generation has its defaults.
  const std::string architecture = fmt::format("-arch=sm_{}", capability);
  const std::array options{architecture.c_str(), "-default-device"};
  if (nvrtc.nvrtcCompileProgram(program, options.size(), options.data()) != NVRTC_SUCCESS) {
    throw std::runtime_error("the build failed: " +
                             fetch(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog));
  }
  return fetch(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
}

}  // namespace gantry::bench
