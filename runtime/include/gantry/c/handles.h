// The objects of the C API.
//
// Each counts references. A function that writes a handle to a result gives the caller a reference;
// one that returns a handle lends it, for as long as its argument lives. Objects keep alive what
// they need, so they may be released in any order, with work still queued, and used from any
// thread. Retaining or releasing null does nothing.
#ifndef GANTRY_C_HANDLES_H
#define GANTRY_C_HANDLES_H

#include "gantry/c/error.h"

typedef struct gantry_runtime gantry_runtime;
typedef struct gantry_device gantry_device;
typedef struct gantry_buffer gantry_buffer;
typedef struct gantry_stream gantry_stream;
typedef struct gantry_event gantry_event;
typedef struct gantry_program gantry_program;
typedef struct gantry_kernel gantry_kernel;

GANTRY_API void gantry_runtime_retain(gantry_runtime* runtime);
GANTRY_API void gantry_runtime_release(gantry_runtime* runtime);
GANTRY_API void gantry_device_retain(gantry_device* device);
// The last release of a device waits for the work queued on it.
GANTRY_API void gantry_device_release(gantry_device* device);
GANTRY_API void gantry_buffer_retain(gantry_buffer* buffer);
GANTRY_API void gantry_buffer_release(gantry_buffer* buffer);
GANTRY_API void gantry_stream_retain(gantry_stream* stream);
// The last release of a stream, other than a device's default one, waits for its work. Its events
// hold references to it.
GANTRY_API void gantry_stream_release(gantry_stream* stream);
GANTRY_API void gantry_event_retain(gantry_event* event);
GANTRY_API void gantry_event_release(gantry_event* event);
GANTRY_API void gantry_program_retain(gantry_program* program);
GANTRY_API void gantry_program_release(gantry_program* program);
GANTRY_API void gantry_kernel_retain(gantry_kernel* kernel);
GANTRY_API void gantry_kernel_release(gantry_kernel* kernel);

#endif  // GANTRY_C_HANDLES_H
