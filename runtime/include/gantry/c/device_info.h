// What is known about a device without opening it.
#ifndef GANTRY_C_DEVICE_INFO_H
#define GANTRY_C_DEVICE_INFO_H

#include "gantry/c/base.h"

#define GANTRY_UNKNOWN_SIZE UINT64_MAX

typedef enum gantry_device_kind {
  GANTRY_DEVICE_CPU = 0,
  GANTRY_DEVICE_GPU = 1,
  GANTRY_DEVICE_ACCELERATOR = 2,
} gantry_device_kind;

// Whose driver or runtime serves the device.
typedef enum gantry_platform {
  GANTRY_PLATFORM_OTHER = 0,
  GANTRY_PLATFORM_AMD = 1,
  GANTRY_PLATFORM_APPLE = 2,
  GANTRY_PLATFORM_INTEL = 3,
  GANTRY_PLATFORM_NVIDIA = 4,
  GANTRY_PLATFORM_BEIGNET = 5,
  GANTRY_PLATFORM_POCL = 6,
} gantry_platform;

// A null string means that the API cannot say.
typedef struct gantry_device_info {
  uint32_t struct_size;
  uint32_t id;       // What `device_id` calls it.
  uint8_t uuid[16];  // All zero if it has none.
  const char* name;
  const char* vendor;
  const char* driver_version;
  const char* toolkit_version;
  const char* unusable_reason;  // Null if this build can run on it.
  gantry_device_kind kind;
  gantry_platform platform;
  bool is_software;  // A GPU API emulated on the processor: chosen after everything else.
  int32_t rank;      // Among one backend's devices, `auto` takes the highest.
  uint32_t compute_major;
  uint32_t compute_minor;
  uint32_t compute_units;
  uint32_t preferred_group_size;  // What Gantry aims for when a launch gives no local size.
  uint32_t max_group_size;
  uint32_t max_group_extent[3];
  uint64_t features;      // A set of gantry_feature.
  uint64_t local_memory;  // Bytes a work-group may use.
  uint64_t total_memory;
  uint64_t free_memory;  // Or GANTRY_UNKNOWN_SIZE.
  uint64_t max_allocation;
  // Why it can only run code that was compiled ahead of time, or null. Such a device is chosen only
  // where its backend is the only one asked for.
  const char* no_compiler_reason;
  // The size of the processor's registers whose lanes run work-items, or 0 if it is not known.
  uint32_t vector_bytes;
} gantry_device_info;

#endif  // GANTRY_C_DEVICE_INFO_H
