// The named operations as one device sees them, and which version of each serves there.
#ifndef GANTRY_C_OPERATION_H
#define GANTRY_C_OPERATION_H

#include "gantry/c/launch.h"
#include "gantry/c/option.h"

typedef enum gantry_version_status {
  GANTRY_VERSION_SERVES = 0,     // Requests go to it first.
  GANTRY_VERSION_STANDS_BY = 1,  // It gets the requests that those before it decline.
  GANTRY_VERSION_UNAVAILABLE = 2,
} gantry_version_status;

typedef struct gantry_version_info {
  uint32_t struct_size;
  gantry_version_status status;
  const char* name;  // What `ops` calls it.
  const char* plugin;
  const char* reason;  // Why it is unavailable, or empty.
} gantry_version_info;

typedef struct gantry_operation_info {
  uint32_t struct_size;
  uint32_t output_count;
  const char* name;
  const char* help;
  const char* const* operands;                 // Outputs first. Ends with null.
  const gantry_option* const* options;         // Ends with null.
  const gantry_version_info* const* versions;  // In the order they are asked. Ends with null.
} gantry_operation_info;

// Visits each installed operation, in the order of their names, as gantry/c/inspect.h describes.
// This opens the libraries that the versions need, but for those that the config rules out.
GANTRY_API gantry_error* gantry_device_operations(
    gantry_device* device, void (*visit)(void* context, const gantry_operation_info* operation),
    void* context);

// The name of the version that would serve this request; it lasts as long as the device. Checks the
// request as gantry_stream_run would, but queues nothing.
GANTRY_API gantry_error* gantry_device_serving_version(gantry_device* device, const char* name,
                                                       const gantry_array* operands,
                                                       size_t operand_count,
                                                       const gantry_operation_setting* settings,
                                                       size_t setting_count, const char** version);

#endif  // GANTRY_C_OPERATION_H
