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

// What the runtime supplies for a parameter that a pass added. Such parameters come last.
typedef enum gantry_hidden {
  GANTRY_HIDDEN_NONE = 0,
  GANTRY_HIDDEN_BUFFER_SIZE = 1,    // uint64: the bytes of parameter `hidden_index`.
  GANTRY_HIDDEN_GLOBAL_OFFSET = 2,  // uint64: the launch's offset on axis `hidden_index`.
  GANTRY_HIDDEN_REPORT = 3,         // A buffer; see gantry_report_site.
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
} gantry_parameter;

// A feature that a kernel needs, and the first place that needs it.
typedef struct gantry_requirement {
  gantry_feature feature;
  gantry_location location;
} gantry_requirement;

// A place where a kernel can report a failure. The report buffer is an array of uint64, zero at
// first but for word 1, which holds its length in words. A work-item atomically adds its record's
// length to the low half of word 0 and, if the record fits, writes it at word 2 plus the old count:
// the site's index, then `value_count` values. The next wait fails with the first record's message.
typedef struct gantry_report_site {
  uint32_t struct_size;
  uint32_t value_count;
  const char* message;  // Each "{}" stands for the next value.
  gantry_location location;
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
