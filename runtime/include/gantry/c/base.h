// What the C API and the plugin ABI have in common.
//
// A struct that starts with `struct_size` only ever grows at its end: its writer sets that field to
// sizeof the struct, and its reader takes fields beyond it as zero. Other structs never change.
#ifndef GANTRY_C_BASE_H
#define GANTRY_C_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define GANTRY_EXTERN_C extern "C"
#else
#define GANTRY_EXTERN_C
#endif

#define GANTRY_API GANTRY_EXTERN_C __attribute__((visibility("default")))

typedef enum gantry_status {
  GANTRY_OK = 0,
  GANTRY_ERROR_INVALID_ARGUMENT = 1,  // A call or a launch that its contract rules out.
  GANTRY_ERROR_CONFIG = 2,            // A bad config, backend string or job.
  GANTRY_ERROR_NOT_FOUND = 3,         // No kernel, operation or option of that name.
  GANTRY_ERROR_UNAVAILABLE = 4,       // No usable plugin, driver or device.
  GANTRY_ERROR_UNSUPPORTED = 5,       // Beyond what this device can do.
  GANTRY_ERROR_COMPILE = 6,
  GANTRY_ERROR_OUT_OF_MEMORY = 7,
  GANTRY_ERROR_IO = 8,
  GANTRY_ERROR_DEVICE = 9,  // Queued work or a driver call failed.
  GANTRY_ERROR_INTERNAL = 10,
} gantry_status;

// The type of a buffer's elements or of a scalar.
typedef enum gantry_dtype {
  GANTRY_DTYPE_NONE = 0,  // Untyped bytes.
  GANTRY_DTYPE_INT8 = 1,
  GANTRY_DTYPE_UINT8 = 2,
  GANTRY_DTYPE_INT16 = 3,
  GANTRY_DTYPE_UINT16 = 4,
  GANTRY_DTYPE_INT32 = 5,
  GANTRY_DTYPE_UINT32 = 6,
  GANTRY_DTYPE_INT64 = 7,
  GANTRY_DTYPE_UINT64 = 8,
  GANTRY_DTYPE_FLOAT16 = 9,
  GANTRY_DTYPE_FLOAT32 = 10,
  GANTRY_DTYPE_FLOAT64 = 11,
  GANTRY_DTYPE_COMPLEX64 = 12,
  GANTRY_DTYPE_COMPLEX128 = 13,
  GANTRY_DTYPE_BOOL = 14,  // One byte, 0 or 1.
} gantry_dtype;

// Abilities that a device may lack. A set of them is a uint64_t.
typedef enum gantry_feature {
  GANTRY_FEATURE_FP64 = 1 << 0,
  GANTRY_FEATURE_FP16 = 1 << 1,
  GANTRY_FEATURE_ATOMICS = 1 << 2,
  GANTRY_FEATURE_INT64_ATOMICS = 1 << 3,
  GANTRY_FEATURE_HOST_MAPPING = 1 << 4,  // Device memory is visible to the host with no copy.
} gantry_feature;

typedef enum gantry_memory_kind {
  GANTRY_MEMORY_DEVICE = 0,
  GANTRY_MEMORY_PINNED = 1,  // Host memory that the device reaches directly.
  GANTRY_MEMORY_HOST = 2,    // Ordinary host memory. Backends are never asked for it.
} gantry_memory_kind;

// The work-items of a launch, x first. Axes beyond `dimensions` have size 1 and offset 0.
typedef struct gantry_range {
  uint32_t dimensions;  // 1 to 3.
  uint32_t local[3];    // All zero: Gantry chooses.
  uint64_t global[3];
  uint64_t offset[3];
} gantry_range;

// Changes to how a program's source is read.
typedef struct gantry_build_options {
  uint32_t struct_size;
  uint32_t define_count;
  const char* const* defines;  // Each "NAME" or "NAME=VALUE".
  uint32_t include_dir_count;
  const char* const* include_dirs;
  uint32_t flag_count;
  const char* const* flags;  // One OpenCL build option each, such as "-cl-fast-relaxed-math".
} gantry_build_options;

#endif  // GANTRY_C_BASE_H
