// Buffers. Counts and offsets are in elements; those of an untyped buffer are bytes.
#ifndef GANTRY_C_BUFFER_H
#define GANTRY_C_BUFFER_H

#include "gantry/c/handles.h"

// The contents are undefined. Kernels take device and pinned memory; copies take every kind.
GANTRY_API gantry_error* gantry_device_allocate(gantry_device* device, gantry_memory_kind kind,
                                                gantry_dtype dtype, uint64_t count,
                                                gantry_buffer** buffer);
// Allocates device memory in stream order: it may be that of a released buffer which earlier work
// on `stream` still uses. Other streams and the host wait for that work before they touch it.
GANTRY_API gantry_error* gantry_stream_allocate(gantry_stream* stream, gantry_dtype dtype,
                                                uint64_t count, gantry_buffer** buffer);

// Part of a buffer, sharing its memory.
GANTRY_API gantry_error* gantry_buffer_view(gantry_buffer* buffer, uint64_t offset, uint64_t count,
                                            gantry_buffer** view);
// The same bytes as another type. An untyped buffer suits any pointer parameter.
GANTRY_API gantry_error* gantry_buffer_reinterpret(gantry_buffer* buffer, gantry_dtype dtype,
                                                   gantry_buffer** view);

GANTRY_API gantry_device* gantry_buffer_device(const gantry_buffer* buffer);
GANTRY_API gantry_memory_kind gantry_buffer_kind(const gantry_buffer* buffer);
GANTRY_API gantry_dtype gantry_buffer_dtype(const gantry_buffer* buffer);
GANTRY_API uint64_t gantry_buffer_count(const gantry_buffer* buffer);
GANTRY_API uint64_t gantry_buffer_bytes(const gantry_buffer* buffer);
// Where pinned or host memory lies; null for device memory. It does not wait for queued work.
GANTRY_API void* gantry_buffer_host_address(const gantry_buffer* buffer);

// Host memory in a copy. It must have the buffer's size and, unless either is untyped, its dtype;
// signedness may differ, and a complex number is two floats.
typedef struct gantry_host_array {
  void* data;  // Only read when it is the source.
  uint64_t bytes;
  gantry_dtype dtype;
} gantry_host_array;

// These wait for the queued work that uses the buffer, then copy before they return.
GANTRY_API gantry_error* gantry_buffer_write(gantry_buffer* buffer, gantry_host_array source);
GANTRY_API gantry_error* gantry_buffer_read(gantry_buffer* buffer, gantry_host_array destination);

typedef struct gantry_mapping gantry_mapping;

// Waits for the queued work that uses the buffer and shows its contents to the host: in place where
// the host can reach them, else as a copy. `dtype` must match as a host array's does, and `access`
// is a set of gantry_access. Queue no work on the buffer until it is unmapped.
GANTRY_API gantry_error* gantry_buffer_map(gantry_buffer* buffer, gantry_dtype dtype,
                                           uint32_t access, gantry_mapping** mapping);
GANTRY_API void* gantry_mapping_data(const gantry_mapping* mapping);
// Ends the mapping, even if writing the copy back fails. Accepts null.
GANTRY_API gantry_error* gantry_mapping_unmap(gantry_mapping* mapping);

#endif  // GANTRY_C_BUFFER_H
