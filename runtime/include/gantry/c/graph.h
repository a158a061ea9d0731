// Graphs: work that is recorded once and replayed many times, with new scalars or buffers.
//
// A replay gives what its steps would give if they were queued one by one, in the order recorded.
// Within that promise steps are fused, and temporaries vanish or share memory.
#ifndef GANTRY_C_GRAPH_H
#define GANTRY_C_GRAPH_H

#include "gantry/c/buffer.h"
#include "gantry/c/launch.h"
#include "gantry/c/option.h"

typedef struct gantry_graph gantry_graph;

typedef enum gantry_graph_flag {
  GANTRY_GRAPH_NO_FUSION = 1 << 0,
} gantry_graph_flag;

// `flags` is a set of gantry_graph_flag.
GANTRY_API gantry_error* gantry_device_create_graph(gantry_device* device, uint32_t flags,
                                                    gantry_graph** graph);
GANTRY_API void gantry_graph_retain(gantry_graph* graph);
GANTRY_API void gantry_graph_release(gantry_graph* graph);
GANTRY_API gantry_device* gantry_graph_device(const gantry_graph* graph);

// A buffer that only this graph's steps may use, whole or through views. `name` is for messages.
// With a null `initial`, its contents are undefined when a replay starts. Otherwise it starts as
// gantry_stream_fill would leave it, and a replay finds what the one before left.
GANTRY_API gantry_error* gantry_graph_add_temporary(gantry_graph* graph, const char* name,
                                                    gantry_dtype dtype, uint64_t count,
                                                    const gantry_argument* initial,
                                                    gantry_buffer** buffer);

// Each checks and records a step, as the stream's function of that name would check and queue it.
// Steps are numbered from 0 in the order recorded. The graph keeps what they name alive.
GANTRY_API gantry_error* gantry_graph_launch(gantry_graph* graph, gantry_kernel* kernel,
                                             const gantry_range* range, uint32_t flags,
                                             const gantry_argument* arguments, size_t count);
GANTRY_API gantry_error* gantry_graph_run(gantry_graph* graph, const char* name,
                                          const gantry_array* operands, size_t operand_count,
                                          const gantry_operation_setting* settings,
                                          size_t setting_count);
GANTRY_API gantry_error* gantry_graph_copy(gantry_graph* graph, gantry_buffer* destination,
                                           gantry_buffer* source);
GANTRY_API gantry_error* gantry_graph_fill(gantry_graph* graph, gantry_buffer* buffer,
                                           const gantry_argument* value);
GANTRY_API size_t gantry_graph_step_count(const gantry_graph* graph);
// Says what messages call a step, and the buffers that are its first `count` arguments. An empty
// name leaves that to the graph.
GANTRY_API gantry_error* gantry_graph_name_step(gantry_graph* graph, size_t step, const char* name,
                                                const char* const* buffer_names, size_t count);
// How an operation that this graph can run declares one of its options. Valid while the graph is.
GANTRY_API gantry_error* gantry_graph_find_option(gantry_graph* graph, const char* operation,
                                                  const char* name, const gantry_option** option);
// Drops the steps. The temporaries stay, with the contents that a further replay could have read.
GANTRY_API void gantry_graph_clear(gantry_graph* graph);

// Changes argument `index` of a step for later replays: a launch's argument, an operation's
// operand, a copy's destination (0) or source (1), a fill's buffer (0) or value (1).
//
// Fusion may rest on an integer that takes part in an index. The first change of such an argument
// has the graph planned again, no longer resting on it; setting it before the first replay spares
// that. No other change of a number compiles anything.
GANTRY_API gantry_error* gantry_graph_set_argument(gantry_graph* graph, size_t step, size_t index,
                                                   const gantry_argument* value);
// Puts `replacement`, of the same dtype and count, wherever a step names `buffer` or a view of it.
GANTRY_API gantry_error* gantry_graph_replace_buffer(gantry_graph* graph, gantry_buffer* buffer,
                                                     gantry_buffer* replacement);

// Fuses, compiles and allocates now what the next replay would.
GANTRY_API gantry_error* gantry_graph_prepare(gantry_graph* graph);
// Queues the steps with their present arguments. Replays of one graph never overlap, whatever their
// streams.
GANTRY_API gantry_error* gantry_stream_replay(gantry_stream* stream, gantry_graph* graph);

// What preparing made of the steps.
typedef struct gantry_graph_summary {
  uint32_t struct_size;
  uint64_t command_count;    // The launches, copies, fills and library calls of a replay.
  uint64_t temporary_bytes;  // The memory that the temporaries take together.
  // Lines for people: what was fused, and why not otherwise, and which version serves each
  // operation. Valid until the graph is next changed.
  const char* explanation;
} gantry_graph_summary;

// Prepares the graph. The caller sets `struct_size`.
GANTRY_API gantry_error* gantry_graph_summarize(gantry_graph* graph, gantry_graph_summary* summary);

#endif  // GANTRY_C_GRAPH_H
