// Kernel factories that translate: source to IR, IR to IR, and IR to code. None needs a device, and
// each may be called from several threads at once. To the runtime, IR and code are opaque bytes.
#ifndef GANTRY_PLUGIN_COMPILER_H
#define GANTRY_PLUGIN_COMPILER_H

#include "gantry/c/manifest.h"
#include "gantry/plugin/ahead_of_time.h"
#include "gantry/plugin/sink.h"

// The language of portable kernels, and the format that its front end produces.
#define GANTRY_LANGUAGE_OPENCL_C "opencl-c"
#define GANTRY_FORMAT_IR "gantry-ir"

typedef struct gantry_source {
  uint32_t struct_size;
  const char* name;  // A path, or a label. Messages use it, and quoted includes start beside it.
  gantry_bytes text;
  const gantry_build_options* options;
  uint64_t features;        // The set of gantry_feature that the device has.
  const char* device_name;  // For messages about a missing feature.
} gantry_source;

// What a front end found when it looked at a path.
typedef enum gantry_file_state {
  GANTRY_FILE_ABSENT = 0,
  GANTRY_FILE_FOLDER = 1,
  GANTRY_FILE_PRESENT = 2,   // A regular file, whose contents do not matter.
  GANTRY_FILE_READ = 3,      // A regular file with the contents given.
  GANTRY_FILE_VOLATILE = 4,  // A pipe, or the time of day: the program is not to be cached.
} gantry_file_state;

// Receives one program. The runtime copies what it is given.
typedef struct gantry_program_sink {
  uint32_t struct_size;
  void* context;
  void (*program)(void* context, gantry_bytes ir, const gantry_manifest* manifest);
  void (*warning)(void* context, const char* message);
  // Says that the program would be another if `path` were. May be null.
  void (*dependency)(void* context, const char* path, gantry_file_state state,
                     gantry_bytes contents);
} gantry_program_sink;

typedef struct gantry_frontend_factory {
  uint32_t struct_size;
  const char* language;
  const char* const* file_extensions;  // Such as ".cl". Ends with null.
  const char* format;                  // What it produces.
  void* self;
  gantry_status (*translate)(void* self, const gantry_source* source,
                             const gantry_program_sink* output, const gantry_sink* error);
  // Writes what `translate` produced as text for people. May be null.
  gantry_status (*print)(void* self, gantry_bytes ir, const gantry_sink* text,
                         const gantry_sink* error);
  // Its results depend only on the source, the dependencies it reports and the plugin's build id.
  bool is_cacheable;
} gantry_frontend_factory;

// Rewrites programs, after the front end and for every backend. Its results are cached with the
// front end's, so they depend only on its arguments and the dependencies that it reports.
typedef struct gantry_pass_factory {
  uint32_t struct_size;
  int32_t order;  // Lower runs first.
  const char* name;
  const char* format;
  void* self;
  // Leaves the program as it is by not calling `output->program`.
  gantry_status (*run)(void* self, gantry_bytes ir, const gantry_manifest* manifest,
                       const gantry_build_options* options, const gantry_program_sink* output,
                       const gantry_sink* error);
} gantry_pass_factory;

// Buffers up to this size count as small: byte offsets into them fit an int32 with room to spare.
#define GANTRY_SMALL_BUFFER_LIMIT ((UINT64_C(1) << 31) - (UINT64_C(1) << 24))

// A range with this many work-items in all, and this many along x, keeps a GPU busy even if each
// thread runs several.
#define GANTRY_LARGE_RANGE_ITEMS (UINT64_C(1) << 20)
#define GANTRY_LARGE_RANGE_WIDTH 512

// What a compiler may assume of every launch of the code it makes.
typedef enum gantry_fact {
  GANTRY_FACT_LOCAL_SIZE = 1 << 0,            // The local size is `local_size`.
  GANTRY_FACT_LOCAL_ARGUMENT_SIZES = 1 << 1,  // Local arguments have `local_argument_sizes`.
  GANTRY_FACT_NO_ALIASING = 1 << 2,           // No buffer that is written overlaps another.
  GANTRY_FACT_ALIGNED_BUFFERS = 1 << 3,       // Every buffer starts on a multiple of 16 bytes.
  GANTRY_FACT_SMALL_IDS = 1 << 4,             // On each axis, offset + global + local < 2^31.
  GANTRY_FACT_SMALL_BUFFERS = 1 << 5,         // None exceeds GANTRY_SMALL_BUFFER_LIMIT.
  GANTRY_FACT_ZERO_OFFSET = 1 << 6,
  GANTRY_FACT_WHOLE_GROUPS = 1 << 7,  // The local size divides the global size.
  GANTRY_FACT_LARGE_RANGE = 1 << 8,   // The global size reaches both limits above.
  GANTRY_FACT_LONG_Y = 1 << 9,        // The global size is at least 16 on this axis.
  GANTRY_FACT_LONG_Z = 1 << 10,
  GANTRY_FACT_SHORT_X = 1 << 11,  // It is below 8 on this axis, and another is long.
} gantry_fact;

// Code compiled with no facts serves any launch.
typedef struct gantry_facts {
  uint32_t struct_size;
  uint32_t known;  // A set of gantry_fact.
  uint32_t local_size[3];
  const uint64_t* local_argument_sizes;  // One per local parameter, in order.
} gantry_facts;

typedef struct gantry_compile_request {
  uint32_t struct_size;
  gantry_bytes ir;
  const gantry_kernel_info* kernel;
  const char* target;
  const gantry_facts* facts;
} gantry_compile_request;

typedef struct gantry_compiler_factory {
  uint32_t struct_size;
  const char* backend;
  const char* format;  // What it reads.
  void* self;
  // The set of gantry_fact that can change this kernel's code; the runtime makes variants for no
  // others. Null means none.
  uint32_t (*useful_facts)(void* self, const gantry_kernel_info* kernel);
  gantry_status (*compile)(void* self, const gantry_compile_request* request,
                           const gantry_sink* code, const gantry_sink* error);
  const gantry_ahead_of_time_table* ahead_of_time;  // May be null.
  // Its code depends only on the request, the plugin's build id, and the device's name, driver
  // version and toolkit version.
  bool is_cacheable;
} gantry_compiler_factory;

#endif  // GANTRY_PLUGIN_COMPILER_H
