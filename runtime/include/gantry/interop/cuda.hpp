// Sharing with a host that uses CUDA itself; see gantry/interop/cuda.h.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "gantry/interop/cuda.h"
#include "gantry/runtime.hpp"

namespace gantry::interop::cuda {

inline CUcontext context(const Device& device) {
  return detail::result_of<CUcontext>(gantry_cuda_context, device.handle());
}
inline CUstream stream(const Stream& stream) {
  return detail::result_of<CUstream>(gantry_cuda_stream, stream.handle());
}
inline CUdeviceptr pointer(const Buffer& buffer) {
  return detail::result_of<CUdeviceptr>(gantry_cuda_pointer, buffer.handle());
}

inline Device adopt(const Runtime& runtime, CUcontext context,
                    std::optional<CUstream> default_stream = std::nullopt) {
  return detail::make<Device>(gantry_cuda_adopt, runtime.handle(), context,
                              default_stream ? &*default_stream : nullptr);
}
inline Stream adopt(const Device& device, CUstream stream) {
  return detail::make<Stream>(gantry_cuda_adopt_stream, device.handle(), stream);
}
// `owner` is kept until Gantry has done with the memory.
inline Buffer wrap(const Device& device, CUdeviceptr pointer, gantry_dtype dtype,
                   std::uint64_t count, std::shared_ptr<const void> owner = nullptr) {
  return device.wrap({{"pointer", pointer}}, dtype, count, std::move(owner));
}

}  // namespace gantry::interop::cuda
