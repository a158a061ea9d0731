// Kernel factories for named operations. Given the shapes of its operands, an operation answers
// with a plan of portable launches, which the runtime can see into, or with an opaque call.
#ifndef GANTRY_PLUGIN_OPERATION_H
#define GANTRY_PLUGIN_OPERATION_H

#include "gantry/c/device_info.h"
#include "gantry/plugin/command.h"
#include "gantry/plugin/config.h"
#include "gantry/plugin/sink.h"

// A dense array, rows first.
typedef struct gantry_operand {
  gantry_dtype dtype;
  uint32_t rank;
  const uint64_t* shape;
} gantry_operand;

typedef struct gantry_operation_request {
  uint32_t struct_size;
  uint32_t operand_count;
  const gantry_operand* operands;  // Outputs first.
  gantry_option_values options;
  const gantry_device_info* device;
  // No other version will be asked, so this one should not decline merely for being slow.
  bool is_last_resort;
} gantry_operation_request;

// An operand or temporary if `buffer` is 0 or more. Otherwise a value of `size` bytes or, where
// `value` is null, that much local memory.
typedef struct gantry_plan_argument {
  int32_t buffer;
  uint64_t size;
  const void* value;
} gantry_plan_argument;

typedef struct gantry_plan_launch {
  uint32_t struct_size;
  const char* language;
  gantry_bytes source;
  const gantry_build_options* options;  // May be null.
  const char* kernel;
  gantry_range range;
  uint32_t argument_count;
  const gantry_plan_argument* arguments;
} gantry_plan_launch;

// Work that only its backend understands, such as a vendor library's.
typedef struct gantry_opaque_call {
  uint32_t struct_size;
  void* state;
  // Adds the work to the backend's `queue`, as `submit` would. `buffers` holds the operands, then
  // the temporaries.
  gantry_status (*enqueue)(void* state, void* device, void* queue, const gantry_region* buffers,
                           const gantry_sink* error);
  void (*destroy)(void* state);  // May be null.
} gantry_opaque_call;

// Collects an answer's steps, in order. The runtime copies what it is given. Together they write
// every element of each output, and read none before they have written it. A launch that alone
// writes a buffer, and does not read it, writes each element once.
typedef struct gantry_answer_sink {
  uint32_t struct_size;
  void* context;
  int32_t (*temporary)(void* context, uint64_t size);  // Returns its index as a `buffer`.
  void (*launch)(void* context, const gantry_plan_launch* launch);
  void (*call)(void* context, const gantry_opaque_call* call);
  // Says that a graph which can fuse this plan with other steps should prefer it to any version
  // with a higher priority.
  void (*prefer_if_fused)(void* context);
} gantry_answer_sink;

typedef struct gantry_operation_factory {
  uint32_t struct_size;
  int32_t priority;  // Versions with a higher one are asked first.
  const char* name;
  const char* backend;  // Null: every backend.
  const char* help;
  const char* const* operand_names;  // Outputs first. Ends with null.
  uint32_t option_count;
  const gantry_option* const* options;
  void* self;
  // GANTRY_ERROR_UNSUPPORTED or GANTRY_ERROR_UNAVAILABLE passes the request to the next version.
  gantry_status (*answer)(void* self, const gantry_operation_request* request,
                          const gantry_answer_sink* answer, const gantry_sink* error);
  const char* version;    // What `ops` and reports call this version. Null: its plugin's name.
  uint32_t output_count;  // 0 stands for 1.
  // An output may be the very same bytes as an input. The runtime copies any other input that an
  // output overlaps, so a version never sees that.
  bool works_in_place;
  // Fails, with the reason, if this version can serve nothing on the device. May be null.
  gantry_status (*probe)(void* self, const gantry_device_info* device, const gantry_sink* error);
} gantry_operation_factory;

#endif  // GANTRY_PLUGIN_OPERATION_H
