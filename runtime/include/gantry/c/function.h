// Kernels that are functions of the host's, for a backend that runs on the processor.
#ifndef GANTRY_C_FUNCTION_H
#define GANTRY_C_FUNCTION_H

#include "gantry/c/handles.h"
#include "gantry/c/manifest.h"
#include "gantry/c/native.h"

// `info`, which is copied, gives the name and the parameters that launches are checked against.
// The kernel counts as one that uses groups.
GANTRY_API gantry_error* gantry_device_build_function(gantry_device* device,
                                                      const gantry_kernel_info* info,
                                                      gantry_host_function function,
                                                      gantry_release release,
                                                      gantry_kernel** kernel);

#endif  // GANTRY_C_FUNCTION_H
