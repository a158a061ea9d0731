// Work, as it crosses to a backend. The runtime has checked all of it, sends nothing of size zero,
// and keeps the allocations and kernels it names alive until it has completed.
#ifndef GANTRY_PLUGIN_COMMAND_H
#define GANTRY_PLUGIN_COMMAND_H

#include "gantry/c/base.h"

// Part of an allocation. A null `allocation` is a null buffer.
typedef struct gantry_region {
  void* allocation;
  uint64_t offset;
  uint64_t size;
} gantry_region;

// One kernel argument. A buffer fills `region`; a value has `region.size` bytes at `value`; a local
// argument asks for `region.size` bytes. Only a value has a `value`.
typedef struct gantry_launch_argument {
  gantry_region region;
  const void* value;
} gantry_launch_argument;

typedef struct gantry_launch_command {
  uint32_t struct_size;
  uint32_t argument_count;
  const gantry_launch_argument* arguments;  // One per parameter, hidden ones included.
  void* kernel;
  // `local` is always set. It divides `global` if the kernel uses groups; if not, the backend runs
  // exactly the work-items of `global`.
  gantry_range range;
} gantry_launch_command;

// Copies between two regions of one size that do not overlap.
typedef struct gantry_copy_command {
  uint32_t struct_size;
  gantry_region destination;
  gantry_region source;
} gantry_copy_command;

// Copies between a region and ordinary host memory, which stays valid until the copy completes.
typedef struct gantry_transfer_command {
  uint32_t struct_size;
  gantry_region region;
  void* host;
} gantry_transfer_command;

// Repeats a pattern of 1, 2, 4, 8 or 16 bytes, which divides the region's offset and size.
typedef struct gantry_fill_command {
  uint32_t struct_size;
  uint32_t pattern_size;
  uint8_t pattern[16];
  gantry_region region;
} gantry_fill_command;

typedef enum gantry_command_kind {
  GANTRY_COMMAND_LAUNCH = 0,
  GANTRY_COMMAND_COPY = 1,
  GANTRY_COMMAND_UPLOAD = 2,
  GANTRY_COMMAND_DOWNLOAD = 3,
  GANTRY_COMMAND_FILL = 4,
} gantry_command_kind;

typedef struct gantry_command {
  gantry_command_kind kind;
  union {
    const gantry_launch_command* launch;
    const gantry_copy_command* copy;
    const gantry_transfer_command* transfer;  // For an upload or a download.
    const gantry_fill_command* fill;
  };
} gantry_command;

#endif  // GANTRY_PLUGIN_COMMAND_H
