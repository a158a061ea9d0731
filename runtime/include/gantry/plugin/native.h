// The extension through which a backend runs programs in its own languages. They meet no front end,
// pass or compiler factory, and are launched and unloaded as portable kernels are. They count as
// kernels that use groups.
#ifndef GANTRY_PLUGIN_NATIVE_H
#define GANTRY_PLUGIN_NATIVE_H

#include "gantry/c/native.h"
#include "gantry/plugin/compiler.h"
#include "gantry/plugin/device.h"

#define GANTRY_EXTENSION_NATIVE "gantry.native/1"

typedef struct gantry_native_language {
  const char* name;            // Such as "ptx". It differs from every front end's.
  const char* file_extension;  // Such as ".ptx", or null. A language may be listed once for each.
} gantry_native_language;

// Any function may be null.
typedef struct gantry_native_table {
  uint32_t struct_size;
  uint32_t language_count;
  const gantry_native_language* languages;
  // Gives `output` the code, and a manifest with as much as the backend can reflect; see
  // GANTRY_PARAMETER_UNKNOWN. A null byte follows the source's text.
  gantry_status (*build)(void* device, const char* language, const gantry_source* source,
                         const gantry_program_sink* output, const gantry_sink* error);
  // As the device's `load`, for one kernel of what `build` made. If null, the device's is used.
  gantry_status (*load)(void* device, gantry_bytes code, const gantry_kernel_info* info,
                        gantry_loaded_kernel* kernel, const gantry_sink* error);
  gantry_status (*load_function)(void* device, gantry_host_function function,
                                 const gantry_kernel_info* info, gantry_loaded_kernel* kernel,
                                 const gantry_sink* error);
} gantry_native_table;

#endif  // GANTRY_PLUGIN_NATIVE_H
