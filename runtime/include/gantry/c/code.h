// What describes code that was compiled ahead of time, in the C API and the plugin ABI alike.
#ifndef GANTRY_C_CODE_H
#define GANTRY_C_CODE_H

#include "gantry/c/base.h"

typedef enum gantry_code_form {
  GANTRY_CODE_BINARY = 1 << 0,        // The device runs it as it is: an object or a cubin.
  GANTRY_CODE_INTERMEDIATE = 1 << 1,  // Its driver finishes it: PTX, SPIR-V or OpenCL C.
} gantry_code_form;

// One thing that a backend's compiler can build for.
typedef struct gantry_code_target {
  uint32_t struct_size;
  gantry_code_form form;
  const char* text;     // In the compiler's own words, as gantry_compile_request has it.
  uint64_t features;    // The set of gantry_feature that programs may use.
  uint32_t capability;  // The compute capability, as 10 * major + minor; 0 if there is none.
  // What every device that runs the code has, as in gantry_device_info. 0 if it is not known.
  uint32_t max_group_size;
  uint64_t local_memory;
} gantry_code_target;

#endif  // GANTRY_C_CODE_H
