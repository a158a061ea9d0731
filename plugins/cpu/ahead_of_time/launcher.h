// Made by `gantry compile --emit header`. Link with the object of the same program, and with -lm.
//
// NAME_launch runs a kernel on the calling thread, in the default floating-point environment. A
// local parameter takes its size in bytes; a vector, a half or a struct takes its address.
#ifndef GANTRY_AOT_LAUNCHER
#define GANTRY_AOT_LAUNCHER

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
#define GANTRY_AOT_EXTERN extern "C"
#else
#define GANTRY_AOT_EXTERN extern
#endif

// The work-items of a launch, x first. Axes beyond `dimensions` are ignored.
typedef struct gantry_aot_range {
  uint32_t dimensions;  // 1 to 3.
  uint64_t global[3];
  uint32_t local[3];  // Divides `global`. All zero: any size that does.
  uint64_t offset[3];
} gantry_aot_range;

typedef enum gantry_aot_status {
  GANTRY_AOT_OK = 0,
  GANTRY_AOT_BAD_RANGE = 1,
  GANTRY_AOT_OUT_OF_MEMORY = 2,
  GANTRY_AOT_OTHER_VERSION = 3  // The object and this header are not from the same Gantry.
} gantry_aot_status;

// The rest, up to the first kernel, is private.

typedef struct gantry_aot_geometry {
  uint64_t global[3], offset[3], local[3], groups[3], dimensions, bypass_cache;
} gantry_aot_geometry;

typedef void gantry_aot_entry(const gantry_aot_geometry* geometry, const uint64_t* words,
                              uint64_t x_begin, uint64_t x_end, uint64_t y, uint64_t z,
                              char* item_storage, char* local_memory);

typedef struct gantry_aot_code {
  uint64_t version, width, remainder_width, local_bytes, vector_bytes, has_barriers, has_loops;
  uint64_t lane_axis;
  gantry_aot_entry *entry, *remainder;
} gantry_aot_code;

enum { GANTRY_AOT_ALIGNMENT = 128, GANTRY_AOT_USUAL_GROUP = 256, GANTRY_AOT_MAX_GROUP = 4096 };

// Gives the offset of `size` more bytes.
static inline uint64_t gantry_aot_reserve(uint64_t* used, uint64_t size) {
  const uint64_t start = (*used + GANTRY_AOT_ALIGNMENT - 1) & -(uint64_t)GANTRY_AOT_ALIGNMENT;
  *used = start + size;
  return start;
}

// Gives 0 if the range is not valid.
static inline int gantry_aot_divide(gantry_aot_range range, const uint32_t required[3],
                                    gantry_aot_geometry* geometry) {
  uint64_t group_size = 1;
  if (range.dimensions < 1 || range.dimensions > 3) return 0;
  geometry->dimensions = range.dimensions;
  geometry->bypass_cache = 0;
  for (uint32_t axis = 0; axis < 3; ++axis) {
    const int is_used = axis < range.dimensions;
    const uint64_t global = is_used ? range.global[axis] : 1;
    uint64_t local = is_used ? range.local[axis] : 1;
    if (range.local[0] == 0 && local == 0) {
      local = required[axis] != 0 ? required[axis] : axis == 0 ? GANTRY_AOT_USUAL_GROUP : 1;
      while (required[axis] == 0 && global % local != 0) --local;
    }
    group_size *= local;
    if (local == 0 || global % local != 0 || group_size > GANTRY_AOT_MAX_GROUP) return 0;
    if (required[axis] != 0 && required[axis] != local) return 0;
    geometry->global[axis] = global;
    geometry->offset[axis] = is_used ? range.offset[axis] : 0;
    geometry->local[axis] = local;
    geometry->groups[axis] = global / local;
  }
  return 1;
}

static inline gantry_aot_status gantry_aot_run(const gantry_aot_code* code, gantry_aot_range range,
                                               const uint32_t required[3], int uses_groups,
                                               const uint64_t* words, uint64_t local_bytes) {
  gantry_aot_geometry geometry;
  if (code->version != 1) return GANTRY_AOT_OTHER_VERSION;
  if (!gantry_aot_divide(range, required, &geometry)) return GANTRY_AOT_BAD_RANGE;

  const uint64_t* local = geometry.local;
  const uint64_t vectors =
      code->has_barriers ? (local[0] + code->width - 1) / code->width * local[1] * local[2] : 1;
  uint64_t size = local_bytes;
  const uint64_t storage_start = gantry_aot_reserve(&size, vectors * code->vector_bytes);
  char* const block = (char*)malloc(size + GANTRY_AOT_ALIGNMENT);
  if (!block) return GANTRY_AOT_OUT_OF_MEMORY;
  char* const memory = block + -(uintptr_t)block % GANTRY_AOT_ALIGNMENT;
  char* const storage = memory + storage_start;

  const uint64_t* counts = uses_groups ? geometry.groups : geometry.global;
  const uint64_t whole = counts[0] - (code->remainder ? counts[0] % code->width : 0);
  for (uint64_t z = 0; z < counts[2]; ++z) {
    for (uint64_t y = 0; y < counts[1]; ++y) {
      if (whole != 0) code->entry(&geometry, words, 0, whole, y, z, storage, memory);
      if (whole != counts[0]) {
        code->remainder(&geometry, words, whole, counts[0], y, z, storage, memory);
      }
    }
  }
  free(block);
  return GANTRY_AOT_OK;
}

#endif  // GANTRY_AOT_LAUNCHER
