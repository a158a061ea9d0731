// The manifest: all that the runtime, and users, know about a program's kernels.
#ifndef GANTRY_C_MANIFEST_H
#define GANTRY_C_MANIFEST_H

#include "gantry/c/base.h"

typedef struct gantry_location {
  const char* file;
  uint32_t line;
  uint32_t column;
} gantry_location;

typedef enum gantry_parameter_kind {
  GANTRY_PARAMETER_VALUE = 0,  // A scalar, vector or struct, by value.
  GANTRY_PARAMETER_GLOBAL = 1,
  GANTRY_PARAMETER_CONSTANT = 2,
  GANTRY_PARAMETER_LOCAL = 3,
  // Of a native kernel whose code gives no more than `size`, or not even that (0). It takes a
  // buffer or a value; a number becomes an integer or a float of that size, as it was written.
  GANTRY_PARAMETER_UNKNOWN = 4,
} gantry_parameter_kind;

// A type of OpenCL C that has no layout of its own. To a backend, an image is a global buffer and a
// sampler is a uint32 that holds its CLK_ flags.
typedef enum gantry_opaque {
  GANTRY_OPAQUE_NONE = 0,
  GANTRY_OPAQUE_SAMPLER = 1,
  GANTRY_OPAQUE_IMAGE_1D = 2,  // Also image1d_buffer_t.
  GANTRY_OPAQUE_IMAGE_2D = 3,
  GANTRY_OPAQUE_IMAGE_3D = 4,
  GANTRY_OPAQUE_IMAGE_1D_ARRAY = 5,
  GANTRY_OPAQUE_IMAGE_2D_ARRAY = 6,
} gantry_opaque;

// What a kernel is told about an image, whose pixels lie densely in a buffer.
typedef struct gantry_image_layout {
  uint32_t size[3];       // In pixels, x first, and 1 on other axes. An array's layers come last.
  uint32_t order;         // OpenCL C's code, such as CLK_RGBA.
  uint32_t channel_type;  // The same, such as CLK_UNORM_INT8.
  uint32_t channel_size;  // Bytes.
  uint32_t pixel_size;
} gantry_image_layout;

// What a parameter is to its caller.
typedef enum gantry_parameter_role {
  GANTRY_ROLE_SCALAR = 0,  // Any value: a vector or a struct too.
  GANTRY_ROLE_INPUT_BUFFER = 1,
  GANTRY_ROLE_OUTPUT_BUFFER = 2,  // The kernel may write to it, and perhaps reads it as well.
  GANTRY_ROLE_LOCAL_MEMORY = 3,
  GANTRY_ROLE_UNKNOWN = 4,
} gantry_parameter_role;

// What the runtime supplies for a parameter that a pass added. Such parameters come last.
typedef enum gantry_hidden {
  GANTRY_HIDDEN_NONE = 0,
  GANTRY_HIDDEN_BUFFER_SIZE = 1,    // uint64: the bytes of parameter `hidden_index`.
  GANTRY_HIDDEN_GLOBAL_OFFSET = 2,  // uint64: the launch's offset on axis `hidden_index`.
  GANTRY_HIDDEN_REPORT = 3,         // A buffer; see gantry_report_site.
  GANTRY_HIDDEN_IMAGE_LAYOUT = 4,   // gantry_image_layout: that of parameter `hidden_index`.
} gantry_hidden;

typedef enum gantry_access {
  GANTRY_ACCESS_READ = 1 << 0,
  GANTRY_ACCESS_WRITE = 1 << 1,
} gantry_access;

// `count` scalars in a row, within a value parameter.
typedef struct gantry_field {
  uint32_t offset;
  uint32_t count;
  gantry_dtype dtype;
} gantry_field;

// coefficient * global id on `axis` * the integer argument `parameter`; -1 leaves a factor out.
typedef struct gantry_affine_term {
  int64_t coefficient;
  int32_t axis;
  int32_t parameter;
} gantry_affine_term;

// An access that is certain to happen: `size` bytes at the sum of `terms`, by every work-item whose
// global id on each axis is below the integer argument `id_limits[axis]` (-1: no limit).
//
// Arguments are read by their dtype, and the sum is a byte offset from the start of the buffer,
// worked out without overflow. A bound says nothing unless the work-item's ids and all arguments
// that the bound names lie in [0, 2^31), and the sum lies in (-2^31, 2^31): beyond that, the
// kernel's own arithmetic may wrap. A kernel may make other accesses than those listed.
typedef struct gantry_access_bound {
  uint32_t struct_size;
  uint32_t size;
  const gantry_affine_term* terms;
  uint32_t term_count;
  int32_t id_limits[3];
  gantry_location location;
} gantry_access_bound;

typedef struct gantry_parameter {
  uint32_t struct_size;
  gantry_parameter_kind kind;
  const char* name;
  const char* type_name;  // As declared, for messages: "const global float4*".
  // The next four describe the value, or what the pointer points to.
  gantry_dtype dtype;     // Of a scalar or a vector's components; none for void and structs.
  uint32_t vector_width;  // 1 for anything but a vector.
  uint32_t size;          // Bytes, with padding; 0 for void.
  uint32_t alignment;
  uint32_t access;  // A set of gantry_access.
  uint32_t field_count;
  const gantry_field* fields;  // A value's scalars, in the order that an initialiser lists them.
  uint32_t bound_count;
  const gantry_access_bound* const* bounds;
  gantry_hidden hidden;
  uint32_t hidden_index;
  bool is_optional;  // A native kernel's last parameter, local, which is empty if left out.
  gantry_opaque opaque;
} gantry_parameter;

// A feature that a kernel needs, and the first place that needs it.
typedef struct gantry_requirement {
  gantry_feature feature;
  gantry_location location;
} gantry_requirement;

typedef enum gantry_report_kind {
  // The next wait fails with the first such message. Each "{}" stands for the next value.
  GANTRY_REPORT_FAILURE = 0,
  // The message is a printf format without %s, and each number that it converts is one value. A
  // real is a double's bits if its conversion has the length `l`, and else a float's.
  GANTRY_REPORT_PRINT = 1,
} gantry_report_kind;

// A place where a kernel can report something. The report buffer is an array of uint64, whose word
// 1 holds its length in words. The low half of word 0 counts the words of the records, which start
// at word 2. A work-item atomically adds its record's length to that count, unless the buffer has
// overflowed already. If the record starts within the buffer, it writes the first word: the site's
// index in the low half, and the high half of word 0 in the other. If all of it fits, `value_count`
// values follow.
typedef struct gantry_report_site {
  uint32_t struct_size;
  uint32_t value_count;
  const char* message;
  gantry_location location;
  gantry_report_kind kind;
} gantry_report_site;

typedef struct gantry_kernel_info {
  uint32_t struct_size;
  const char* name;
  gantry_location location;
  uint32_t parameter_count;
  const gantry_parameter* const* parameters;
  uint32_t requirement_count;
  const gantry_requirement* requirements;
  uint32_t report_site_count;
  const gantry_report_site* const* report_sites;
  uint32_t required_local_size[3];  // All zero if any will do.
  uint64_t local_memory;            // Bytes that the kernel needs, without local arguments.
  // Whether the kernel can tell how work-items are grouped: by local or group ids and sizes, local
  // memory or barriers. If not, a backend may group them as it likes.
  bool uses_groups;
} gantry_kernel_info;

typedef struct gantry_manifest {
  uint32_t struct_size;
  uint32_t kernel_count;
  const gantry_kernel_info* const* kernels;
} gantry_manifest;

#endif  // GANTRY_C_MANIFEST_H
