// The kernel factory that rewrites a graph's steps into fewer that give the same results. It needs
// no device, and may be called from several threads at once.
#ifndef GANTRY_PLUGIN_FUSION_H
#define GANTRY_PLUGIN_FUSION_H

#include "gantry/c/device_info.h"
#include "gantry/c/manifest.h"
#include "gantry/plugin/sink.h"

typedef enum gantry_lifetime {
  GANTRY_LIFETIME_OUTSIDE = 0,  // Others read and write it between replays.
  GANTRY_LIFETIME_GRAPH = 1,    // Only the graph uses it. A replay finds what the one before left.
  GANTRY_LIFETIME_REPLAY = 2,   // Its contents are undefined when a replay starts.
} gantry_lifetime;

// Memory that overlaps no other in the request.
typedef struct gantry_graph_memory {
  uint32_t struct_size;
  gantry_lifetime lifetime;
  const char* name;  // For messages. May be empty.
  uint64_t size;
  // Where this is not 0, no step has written the memory yet, and it repeats that many bytes.
  uint32_t pattern_size;
  uint8_t pattern[16];
} gantry_graph_memory;

// `size` bytes at `offset` in a memory, if `memory` is 0 or more. Otherwise a value of `size`
// bytes, or, where `value` is null, that much local memory or a null buffer.
typedef struct gantry_step_argument {
  int32_t memory;
  uint32_t access;  // A set of gantry_access.
  uint64_t offset;
  uint64_t size;
  const void* value;
  bool varies;  // The value may differ at each replay.
  // The step is known to write every element of it exactly once, and to read none of it first.
  bool is_overwritten;
} gantry_step_argument;

// A launch of a portable kernel. With a null `kernel` it is any other work, which touches only its
// arguments; a fill has two, its buffer and its pattern.
typedef struct gantry_graph_step {
  uint32_t struct_size;
  const char* name;  // For messages.
  gantry_bytes ir;   // Launches from one program have the same `data`.
  const gantry_kernel_info* kernel;
  gantry_range range;  // Checked and rounded up. `local` is zero where any will do.
  bool is_fill;
  uint32_t argument_count;
  const gantry_step_argument* arguments;  // Of a launch: one for each parameter that is not hidden.
} gantry_graph_step;

typedef struct gantry_fusion_request {
  uint32_t struct_size;
  gantry_device_kind device_kind;
  uint32_t memory_count;
  const gantry_graph_memory* const* memories;
  uint32_t step_count;
  const gantry_graph_step* const* steps;
} gantry_fusion_request;

typedef struct gantry_argument_origin {
  uint32_t step;
  uint32_t argument;
} gantry_argument_origin;

// A launch of the only kernel of a new program.
typedef struct gantry_fused_launch {
  uint32_t struct_size;
  gantry_bytes ir;  // Equal launches in one answer have equal bytes.
  const gantry_manifest* manifest;
  gantry_range range;
  uint32_t argument_count;
  const gantry_argument_origin* arguments;  // Each is one of the request's, as it is at the time.
  uint32_t step_count;
  const uint32_t* steps;  // Those whose work it does.
} gantry_fused_launch;

// Collects the new steps, in order. The runtime copies what it is given. A step that is neither
// kept nor fused has no effect that anyone can see.
typedef struct gantry_fusion_sink {
  uint32_t struct_size;
  void* context;
  void (*keep)(void* context, uint32_t step);
  void (*launch)(void* context, const gantry_fused_launch* launch);
  // The answer holds only while this argument has its present value.
  void (*rely_on)(void* context, gantry_argument_origin argument);
  // No new step reads what an earlier replay left in this memory, or its pattern.
  void (*shorten_lifetime)(void* context, uint32_t memory);
  // A line for people: what was fused, or why something was not.
  void (*explain)(void* context, const char* line);
} gantry_fusion_sink;

// Its answer depends only on the request, less the values that vary or that it does not rely on.
typedef struct gantry_fusion_factory {
  uint32_t struct_size;
  const char* format;  // Of the programs that it reads and writes.
  void* self;
  gantry_status (*fuse)(void* self, const gantry_fusion_request* request,
                        const gantry_fusion_sink* answer, const gantry_sink* error);
} gantry_fusion_factory;

#endif  // GANTRY_PLUGIN_FUSION_H
