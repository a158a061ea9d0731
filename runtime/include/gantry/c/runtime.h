// A runtime: plugins and settings, and the devices opened through them.
#ifndef GANTRY_C_RUNTIME_H
#define GANTRY_C_RUNTIME_H

#include "gantry/c/config.h"
#include "gantry/c/handles.h"

// Loads plugins and checks the config, which may be null and is copied. Touches no driver.
GANTRY_API gantry_error* gantry_runtime_create(const gantry_config* config,
                                               gantry_runtime** runtime);

// The device that a backend string, such as "opencl:device=1", picks; the default device if the
// string is null or empty. The runtime opens a device once for each set of options, and keeps it.
GANTRY_API gantry_error* gantry_runtime_device(gantry_runtime* runtime, const char* backend,
                                               gantry_device** device);
// Replaces the default device, which until then is the config's choice, with one of this runtime's.
GANTRY_API gantry_error* gantry_runtime_set_default_device(gantry_runtime* runtime,
                                                           gantry_device* device);
// Waits for the device's work and forgets the device, as the default too. It closes once all its
// objects are released.
GANTRY_API gantry_error* gantry_runtime_remove_device(gantry_runtime* runtime,
                                                      gantry_device* device);

// Waits for the work of the runtime's devices, and replaces the config's trace file with the trace
// so far. With no such file, it does nothing. The trace is also written at exit, and when the
// runtime and its devices have gone, but then a failure can only be logged.
GANTRY_API gantry_error* gantry_runtime_write_trace(gantry_runtime* runtime);

#endif  // GANTRY_C_RUNTIME_H
