// An open device, and its memory pool.
#ifndef GANTRY_C_DEVICE_H
#define GANTRY_C_DEVICE_H

#include "gantry/c/device_info.h"
#include "gantry/c/handles.h"
#include "gantry/plugin/sink.h"

GANTRY_API const char* gantry_device_backend(const gantry_device* device);
// What was known when the device was opened.
GANTRY_API const gantry_device_info* gantry_device_get_info(const gantry_device* device);
GANTRY_API bool gantry_device_supports(const gantry_device* device, gantry_feature feature);
// Writes one line or, if `verbose`, a line for each property.
GANTRY_API gantry_error* gantry_device_describe(const gantry_device* device, bool verbose,
                                                const gantry_sink* text);

// Waits for every stream of the device, and reports the first failure.
GANTRY_API gantry_error* gantry_device_synchronize(gantry_device* device);
// Waits for every stream, forgets their failures, and releases all that Gantry has cached. Live
// objects stay valid, and a context that the host shares is left as it is.
GANTRY_API gantry_error* gantry_device_reset(gantry_device* device);

// Sends what the device's kernels print to `text` or, if that is null, to standard output as at
// first. The sink is copied. It is called by whichever thread finds the work done, one at a time,
// until it is replaced or the device is released, and it must not use Gantry.
GANTRY_API gantry_error* gantry_device_redirect_printf(gantry_device* device,
                                                       const gantry_sink* text);

typedef struct gantry_memory_statistics {
  uint64_t held_bytes;  // Taken from the backend: in use or cached.
  uint64_t held_buffers;
  uint64_t used_bytes;  // Behind live buffers, after rounding.
  uint64_t used_buffers;
  uint64_t requests;
  uint64_t reuses;  // Requests that the cache served.
} gantry_memory_statistics;

GANTRY_API gantry_memory_statistics gantry_device_memory_statistics(const gantry_device* device,
                                                                    gantry_memory_kind kind);
// Writes a table of the pool's blocks.
GANTRY_API gantry_error* gantry_device_memory_report(const gantry_device* device,
                                                     const gantry_sink* text);
// Frees the cached memory that no queued work uses.
GANTRY_API gantry_error* gantry_device_collect(gantry_device* device);

// Allocations are rounded up to a multiple of the step size.
GANTRY_API uint64_t gantry_device_step_size(const gantry_device* device);
GANTRY_API gantry_error* gantry_device_set_step_size(gantry_device* device, uint64_t bytes);
// The most bytes that the pool keeps for reuse.
GANTRY_API uint64_t gantry_device_cache_limit(const gantry_device* device);
GANTRY_API gantry_error* gantry_device_set_cache_limit(gantry_device* device, uint64_t bytes);

#endif  // GANTRY_C_DEVICE_H
