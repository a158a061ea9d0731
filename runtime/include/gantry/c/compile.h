// Compiling ahead of time, for devices that need not be present.
#ifndef GANTRY_C_COMPILE_H
#define GANTRY_C_COMPILE_H

#include "gantry/c/program.h"
#include "gantry/plugin/sink.h"

typedef struct gantry_compile_options {
  uint32_t struct_size;
  uint32_t target_count;       // With none, the target is "host". Only a bundle takes several.
  const char* const* targets;  // See gantry/c/target.h.
  const char* emit;    // "ir", "source", "llvm", "asm", "object", "header", or "bundle" if null.
  const char* kernel;  // The only kernel to emit, or null. Not for "ir" or "bundle".
  bool is_ir_only;     // Leaves a bundle's binaries out.
  const gantry_sink* warnings;  // May be null. Each warning ends with a line break.
  // May be null. Gets the path of each file that the source included, and a null byte after it.
  const gantry_sink* included_files;
} gantry_compile_options;

// Writes the whole file to `output` or, on failure, nothing. The source may itself be a bundle.
GANTRY_API gantry_error* gantry_runtime_compile(gantry_runtime* runtime,
                                                const gantry_program_source* source,
                                                const gantry_compile_options* options,
                                                const gantry_sink* output);

#endif  // GANTRY_C_COMPILE_H
