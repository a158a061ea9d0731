// Sharing contexts, queues and memory with a host that uses OpenCL itself; see gantry/c/interop.h.
// With `retain`, the caller gets a reference of its own, to release. Gantry holds one to each
// object that it adopts or wraps, and gives it back when it has done.
#ifndef GANTRY_INTEROP_OPENCL_H
#define GANTRY_INTEROP_OPENCL_H

#include <CL/cl.h>

#include "gantry/c/interop.h"

// NOLINTBEGIN(modernize-use-nullptr,performance-no-int-to-ptr): this is C, with native handles.

static inline gantry_error* gantry_opencl_context(gantry_device* device, bool retain,
                                                  cl_context* context) {
  uint64_t value = 0;
  gantry_error* error = gantry_device_native(device, "context", retain, &value);
  if (!error) *context = (cl_context)(uintptr_t)value;
  return error;
}

static inline gantry_error* gantry_opencl_device(gantry_device* device, bool retain,
                                                 cl_device_id* id) {
  uint64_t value = 0;
  gantry_error* error = gantry_device_native(device, "device", retain, &value);
  if (!error) *id = (cl_device_id)(uintptr_t)value;
  return error;
}

static inline gantry_error* gantry_opencl_queue(gantry_stream* stream, bool retain,
                                                cl_command_queue* queue) {
  uint64_t value = 0;
  gantry_error* error = gantry_stream_native(stream, "queue", retain, &value);
  if (!error) *queue = (cl_command_queue)(uintptr_t)value;
  return error;
}

// A buffer is part of an OpenCL buffer, which may be larger.
typedef struct gantry_opencl_region {
  cl_mem memory;
  uint64_t offset;  // In bytes.
} gantry_opencl_region;

// Fails for a pinned buffer, which stays mapped.
static inline gantry_error* gantry_opencl_memory(gantry_buffer* buffer, bool retain,
                                                 gantry_opencl_region* region) {
  gantry_native_buffer native = {0, 0};
  gantry_error* error = gantry_buffer_native(buffer, "memory", retain, &native);
  if (error) return error;
  region->memory = (cl_mem)(uintptr_t)native.value;
  region->offset = native.offset;
  return NULL;
}

// `queue`, which must be in order, becomes the default stream. If it is null, Gantry makes its own.
static inline gantry_error* gantry_opencl_adopt(gantry_runtime* runtime, cl_context context,
                                                cl_device_id id, cl_command_queue queue,
                                                gantry_device** device) {
  const gantry_native_handle given[] = {
      {"context", (uintptr_t)context}, {"device", (uintptr_t)id}, {"queue", (uintptr_t)queue}};
  const gantry_native_handles handles = {given, queue ? 3U : 2U};
  return gantry_runtime_adopt(runtime, "opencl", handles, device);
}

static inline gantry_error* gantry_opencl_adopt_queue(gantry_device* device, cl_command_queue queue,
                                                      gantry_stream** stream) {
  const gantry_native_handle given = {"queue", (uintptr_t)queue};
  const gantry_native_handles handles = {&given, 1};
  return gantry_device_adopt_stream(device, handles, stream);
}

static inline gantry_error* gantry_opencl_wrap(gantry_device* device, cl_mem memory,
                                               gantry_dtype dtype, uint64_t count,
                                               gantry_buffer** buffer) {
  const gantry_native_handle given = {"memory", (uintptr_t)memory};
  const gantry_native_handles handles = {&given, 1};
  const gantry_release nothing = {NULL, NULL};
  return gantry_device_wrap(device, handles, dtype, count, nothing, buffer);
}

// NOLINTEND(modernize-use-nullptr,performance-no-int-to-ptr)

#endif  // GANTRY_INTEROP_OPENCL_H
