// What a compiler offers for devices that are not present: its tokens of a target such as
// "host-cuda-cuda_capability_90", and the files that it can write.
#ifndef GANTRY_PLUGIN_AHEAD_OF_TIME_H
#define GANTRY_PLUGIN_AHEAD_OF_TIME_H

#include "gantry/c/code.h"
#include "gantry/c/manifest.h"
#include "gantry/plugin/sink.h"

typedef struct gantry_code_target_sink {
  void* context;
  void (*add)(void* context, const gantry_code_target* target);
} gantry_code_target_sink;

typedef struct gantry_emit_request {
  uint32_t struct_size;
  const char* kind;  // One of the table's `kinds`.
  gantry_bytes ir;
  const gantry_manifest* manifest;  // Lists the kernels that are wanted.
  const char* target;               // A text that `resolve` gave.
} gantry_emit_request;

// Lists may be null, and otherwise end with null. `self` is the compiler factory's. No function
// touches a driver, and all but `resolve` may be null.
typedef struct gantry_ahead_of_time_table {
  uint32_t struct_size;
  // Such as "x86". A target selects this compiler by one of these or, if there are none, by the
  // backend's name.
  const char* const* architectures;
  // Each changes the code. One that ends with '*' stands for all that start as it does.
  const char* const* tokens;
  const char* const* kinds;  // What `emit` can give: "source", "llvm", "asm", "object", "header".
  // Writes the tokens that describe this machine's processor, with '-' between them.
  gantry_status (*host)(void* self, const gantry_sink* tokens, const gantry_sink* error);
  // `tokens` has the target's architecture, if that selected the compiler, and those of the
  // table's tokens that the target has. Fails, naming a token, if it is wrong or out of place.
  gantry_status (*resolve)(void* self, const char* const* tokens,
                           const gantry_code_target_sink* targets, const gantry_sink* error);
  // How well code for the target `built` suits a device whose target is `device`: 0 if it must not
  // run there, and otherwise the higher the better. If null, the two must be the same.
  uint32_t (*fit)(void* self, const char* built, const char* device);
  gantry_status (*emit)(void* self, const gantry_emit_request* request, const gantry_sink* file,
                        const gantry_sink* error);
} gantry_ahead_of_time_table;

#endif  // GANTRY_PLUGIN_AHEAD_OF_TIME_H
