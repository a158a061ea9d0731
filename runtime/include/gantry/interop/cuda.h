// Sharing contexts, streams and memory with a host that uses CUDA itself; see gantry/c/interop.h.
// The runtime API's cudaStream_t is a CUstream. CUDA counts no references to these objects, so
// those that the host lends must outlive Gantry's use of them.
#ifndef GANTRY_INTEROP_CUDA_H
#define GANTRY_INTEROP_CUDA_H

#include <cuda.h>

#include "gantry/c/interop.h"

// NOLINTBEGIN(modernize-use-nullptr,performance-no-int-to-ptr): this is C, with native handles.

static inline gantry_error* gantry_cuda_context(gantry_device* device, CUcontext* context) {
  uint64_t value = 0;
  gantry_error* error = gantry_device_native(device, "context", false, &value);
  if (!error) *context = (CUcontext)(uintptr_t)value;
  return error;
}

static inline gantry_error* gantry_cuda_stream(gantry_stream* stream, CUstream* native) {
  uint64_t value = 0;
  gantry_error* error = gantry_stream_native(stream, "stream", false, &value);
  if (!error) *native = (CUstream)(uintptr_t)value;
  return error;
}

// The address of the buffer's first element.
static inline gantry_error* gantry_cuda_pointer(gantry_buffer* buffer, CUdeviceptr* pointer) {
  gantry_native_buffer native = {0, 0};
  gantry_error* error = gantry_buffer_native(buffer, "pointer", false, &native);
  if (!error) *pointer = native.value + native.offset;
  return error;
}

// `*stream` becomes the device's default stream. If `stream` is null, Gantry makes its own.
static inline gantry_error* gantry_cuda_adopt(gantry_runtime* runtime, CUcontext context,
                                              const CUstream* stream, gantry_device** device) {
  const gantry_native_handle given[] = {{"context", (uintptr_t)context},
                                        {"stream", stream ? (uintptr_t)*stream : 0}};
  const gantry_native_handles handles = {given, stream ? 2U : 1U};
  return gantry_runtime_adopt(runtime, "cuda", handles, device);
}

// A null `native` is the legacy default stream. The per-thread default stream is refused.
static inline gantry_error* gantry_cuda_adopt_stream(gantry_device* device, CUstream native,
                                                     gantry_stream** stream) {
  const gantry_native_handle given = {"stream", (uintptr_t)native};
  const gantry_native_handles handles = {&given, 1};
  return gantry_device_adopt_stream(device, handles, stream);
}

// `pointer` is to device, managed or pinned memory, anywhere within an allocation.
static inline gantry_error* gantry_cuda_wrap(gantry_device* device, CUdeviceptr pointer,
                                             gantry_dtype dtype, uint64_t count,
                                             gantry_release release, gantry_buffer** buffer) {
  const gantry_native_handle given = {"pointer", pointer};
  const gantry_native_handles handles = {&given, 1};
  return gantry_device_wrap(device, handles, dtype, count, release, buffer);
}

// NOLINTEND(modernize-use-nullptr,performance-no-int-to-ptr)

#endif  // GANTRY_INTEROP_CUDA_H
