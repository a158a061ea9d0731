// Running kernels and named operations on a stream.
#ifndef GANTRY_C_LAUNCH_H
#define GANTRY_C_LAUNCH_H

#include "gantry/c/handles.h"
#include "gantry/c/image.h"

// Numbers take the parameter's declared type; one that does not fit is an error. Several numbers
// fill a vector or a struct, one for each of its scalars.
typedef enum gantry_argument_kind {
  GANTRY_ARGUMENT_BUFFER = 0,  // `buffer`, which may be null.
  GANTRY_ARGUMENT_INTEGER = 1,
  GANTRY_ARGUMENT_UNSIGNED = 2,
  GANTRY_ARGUMENT_REAL = 3,
  GANTRY_ARGUMENT_LIST = 4,   // `size` numbers at `items`.
  GANTRY_ARGUMENT_ARRAY = 5,  // `size` numbers of type `dtype` at `data`.
  GANTRY_ARGUMENT_BYTES = 6,  // `size` bytes at `data`, laid out as the kernel has them.
  GANTRY_ARGUMENT_LOCAL = 7,  // `size` bytes of local memory.
  GANTRY_ARGUMENT_IMAGE = 8,
  GANTRY_ARGUMENT_SAMPLER = 9,
} gantry_argument_kind;

typedef struct gantry_argument {
  gantry_argument_kind kind;
  gantry_dtype dtype;  // For one number: its own type, if any, for a parameter that declares none.
  uint64_t size;
  union {
    gantry_buffer* buffer;
    int64_t integer;
    uint64_t unsigned_integer;
    double real;
    const struct gantry_argument* items;
    const void* data;
    const gantry_image* image;
    const gantry_sampler* sampler;
  };
} gantry_argument;

// Writes a number as a `dtype` that is not complex, as a launch would. False if it does not fit.
GANTRY_API bool gantry_number_store(const gantry_argument* number, gantry_dtype dtype,
                                    void* destination);

typedef enum gantry_launch_flag {
  GANTRY_LAUNCH_ROUND_UP = 1 << 0,  // Raise the global size to a multiple of the local size.
  GANTRY_LAUNCH_DRY_RUN = 1 << 1,   // Check the launch and generate its code, but queue nothing.
} gantry_launch_flag;

// Checks a launch and queues it. The arguments are copied. Axes of `range` beyond its dimensions
// may be left zero, and an empty range runs nothing. `flags` is a set of gantry_launch_flag.
GANTRY_API gantry_error* gantry_stream_launch(gantry_stream* stream, gantry_kernel* kernel,
                                              const gantry_range* range, uint32_t flags,
                                              const gantry_argument* arguments, size_t count);

// A buffer seen as a dense array, rows first. With a null `shape` it has one axis.
typedef struct gantry_array {
  gantry_buffer* buffer;
  const uint64_t* shape;
  uint32_t rank;
} gantry_array;

// An option of an operation, as a user would write it.
typedef struct gantry_operation_setting {
  const char* name;
  const char* text;
} gantry_operation_setting;

// Queues the operation `name`. Outputs come first.
GANTRY_API gantry_error* gantry_stream_run(gantry_stream* stream, const char* name,
                                           const gantry_array* operands, size_t operand_count,
                                           const gantry_operation_setting* settings,
                                           size_t setting_count);

#endif  // GANTRY_C_LAUNCH_H
