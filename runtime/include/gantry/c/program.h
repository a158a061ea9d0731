// Programs and their kernels.
#ifndef GANTRY_C_PROGRAM_H
#define GANTRY_C_PROGRAM_H

#include "gantry/c/handles.h"
#include "gantry/c/manifest.h"

#define GANTRY_MAX_SOURCE_SIZE (UINT64_C(64) << 20)

typedef struct gantry_program_source {
  uint32_t struct_size;
  const char* name;  // A path or a label, for messages; quoted includes start beside it.
  const void* data;  // Null: read the file `name`.
  size_t size;
  const char* language;                 // Null: by the name's extension, else OpenCL C.
  const gantry_build_options* options;  // May be null.
} gantry_program_source;

// Reads and checks a program: a source, or a bundle, which takes no options. A portable kernel's
// code is generated when it is first launched.
GANTRY_API gantry_error* gantry_device_build(gantry_device* device,
                                             const gantry_program_source* source,
                                             gantry_program** program);

GANTRY_API gantry_device* gantry_program_device(const gantry_program* program);
// The kernels as users see them: without the parameters that passes added.
GANTRY_API const gantry_manifest* gantry_program_manifest(const gantry_program* program);
GANTRY_API size_t gantry_program_warning_count(const gantry_program* program);
// Null past the last one.
GANTRY_API const char* gantry_program_warning(const gantry_program* program, size_t index);
// Fails if there is no such kernel, or if it needs a feature that the device lacks.
GANTRY_API gantry_error* gantry_program_kernel(gantry_program* program, const char* name,
                                               gantry_kernel** kernel);

GANTRY_API gantry_device* gantry_kernel_device(const gantry_kernel* kernel);
// The kernel's entry in its program's manifest.
GANTRY_API const gantry_kernel_info* gantry_kernel_get_info(const gantry_kernel* kernel);
// The most work-items that a group of this kernel may have. Generates its code if need be.
GANTRY_API gantry_error* gantry_kernel_max_group_size(gantry_kernel* kernel, uint32_t* size);

GANTRY_API gantry_parameter_role gantry_parameter_get_role(const gantry_parameter* parameter);

#endif  // GANTRY_C_PROGRAM_H
