// Targets: what to compile for, in Halide's spelling, such as "x86-64-linux-avx2-fma".
#ifndef GANTRY_C_TARGET_H
#define GANTRY_C_TARGET_H

#include "gantry/c/handles.h"

typedef struct gantry_target gantry_target;

// No string is null, and both lists end with null.
typedef struct gantry_target_info {
  uint32_t struct_size;
  uint32_t bits;     // 0, with no architecture or OS, if the target has only devices: "vulkan".
  const char* text;  // The canonical spelling, in which "host" is written out.
  const char* architecture;
  const char* os;
  const char* processor;        // "znver3" for "tune_znver3"; empty if there is no such token.
  const char* const* features;  // All other tokens, sorted.
  const char* const* backends;  // Those that it makes code for, with the processor's last.
} gantry_target_info;

// The tokens are those of the runtime's plugins; any other is an error that names it. "host" stands
// for this machine's processor. Touches no driver. The target may outlive the runtime.
GANTRY_API gantry_error* gantry_runtime_parse_target(gantry_runtime* runtime, const char* text,
                                                     gantry_target** target);
GANTRY_API void gantry_target_destroy(gantry_target* target);

// Valid while the target is. Null for a null target.
GANTRY_API const gantry_target_info* gantry_target_get_info(const gantry_target* target);
GANTRY_API bool gantry_target_has_feature(const gantry_target* target, const char* feature);

#endif  // GANTRY_C_TARGET_H
