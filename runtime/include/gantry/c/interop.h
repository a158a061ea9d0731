// Sharing devices, queues and memory with a host that uses a backend's API itself.
#ifndef GANTRY_C_INTEROP_H
#define GANTRY_C_INTEROP_H

#include "gantry/c/handles.h"
#include "gantry/c/native.h"

// Native handles live as long as their object. With `retain`, where the API counts references, the
// caller gets one of its own.
GANTRY_API gantry_error* gantry_device_native(gantry_device* device, const char* name, bool retain,
                                              uint64_t* value);
// First submits all that is queued, so that what the host then adds comes after it. The stream's
// waits and events cover the host's work too.
GANTRY_API gantry_error* gantry_stream_native(gantry_stream* stream, const char* name, bool retain,
                                              uint64_t* value);

typedef struct gantry_native_buffer {
  uint64_t value;   // Of the whole allocation.
  uint64_t offset;  // Of the buffer within it, in bytes.
} gantry_native_buffer;

// Gantry does not see the host's own work on the memory: keep the buffer until that has ended.
GANTRY_API gantry_error* gantry_buffer_native(gantry_buffer* buffer, const char* name, bool retain,
                                              gantry_native_buffer* native);

// Makes a device of the host's own, which the runtime keeps until it is removed. `backend` is a
// backend string. If `handles` names a queue, that is the default stream.
GANTRY_API gantry_error* gantry_runtime_adopt(gantry_runtime* runtime, const char* backend,
                                              gantry_native_handles handles,
                                              gantry_device** device);
GANTRY_API gantry_error* gantry_device_adopt_stream(gantry_device* device,
                                                    gantry_native_handles handles,
                                                    gantry_stream** stream);
// Makes a buffer of the host's device memory, with no copy. `release` is called once the buffer has
// been released and a wait has seen its work end.
GANTRY_API gantry_error* gantry_device_wrap(gantry_device* device, gantry_native_handles handles,
                                            gantry_dtype dtype, uint64_t count,
                                            gantry_release release, gantry_buffer** buffer);

// A backend's own table of functions, such as "mine.tuning/1". It stays valid until exit.
GANTRY_API gantry_error* gantry_runtime_extension(gantry_runtime* runtime, const char* backend,
                                                  const char* name, const void** table);

#endif  // GANTRY_C_INTEROP_H
