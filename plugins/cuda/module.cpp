#include "module.hpp"

#include <fmt/format.h>

#include <array>

#include "gantry/error.hpp"
#include "gantry/native.hpp"

namespace gantry::cuda {

Module::Module(const Context& context, const std::string& code)
    : context_(context), handle_(context, context.driver().cuModuleUnload) {
  std::array<char, 4096> log{};
  std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, 2> values{log.data(), from_native<void*>(log.size() - 1)};

  const Context::Scope cuda(context);
  const CUresult result = cuda->cuModuleLoadDataEx(handle_.out(), code.c_str(), options.size(),
                                                   options.data(), values.data());
  switch (result) {
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_PTX:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
      throw Error(GANTRY_ERROR_COMPILE,
                  fmt::format("the NVIDIA driver refused the code: {}{}{}", cuda->describe(result),
                              log[0] == '\0' ? "" : "\n", log.data()));
    default: cuda->check(result, "load the code");
  }
}

}  // namespace gantry::cuda
