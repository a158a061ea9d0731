// What a bundle holds. To run one, give it to gantry_device_build as a program's source.
//
// A bundle holds machine code. Its checksum finds damage, not malice: trust one only as you would a
// shared library.
#ifndef GANTRY_C_BUNDLE_H
#define GANTRY_C_BUNDLE_H

#include "gantry/c/code.h"
#include "gantry/c/program.h"

#define GANTRY_BUNDLE_EXTENSION ".gbundle"
// Its first bytes. No text starts so, and a transfer that changes line ends spoils them.
#define GANTRY_BUNDLE_SIGNATURE "\x89GantryBundle\r\n"

typedef struct gantry_bundle gantry_bundle;

// The code of every kernel, for one target of one backend.
typedef struct gantry_bundle_image {
  uint32_t struct_size;
  const char* backend;
  const gantry_code_target* target;
  uint64_t size;
} gantry_bundle_image;

typedef struct gantry_bundle_info {
  uint32_t struct_size;
  uint32_t image_count;
  const gantry_bundle_image* const* images;
  const char* const* targets;       // In their canonical spelling. Ends with null.
  uint64_t features;                // The set of gantry_feature that any of the targets has.
  const gantry_manifest* manifest;  // As for the first target, without hidden parameters.
} gantry_bundle_info;

typedef enum gantry_comparison {
  GANTRY_EXACTLY = 0,
  GANTRY_AT_MOST = 1,
  GANTRY_AT_LEAST = 2,
} gantry_comparison;

typedef enum gantry_bundle_fit {
  GANTRY_BUNDLE_DOES_NOT_RUN = 0,   // A kernel needs what the device lacks, or a compiler does.
  GANTRY_BUNDLE_RUNS_FROM_IR = 1,   // The backend will compile it.
  GANTRY_BUNDLE_RUNS_AS_BUILT = 2,  // One of its images suits the device.
} gantry_bundle_fit;

// Reads only `name`, `data` and `size` of the source, and needs no runtime.
GANTRY_API gantry_error* gantry_bundle_open(const gantry_program_source* source,
                                            gantry_bundle** bundle);
GANTRY_API void gantry_bundle_destroy(gantry_bundle* bundle);

// Valid while the bundle is. Null for a null bundle.
GANTRY_API const gantry_bundle_info* gantry_bundle_get_info(const gantry_bundle* bundle);
// Whether any target has this token, such as "avx2", or this device feature, such as "fp64".
GANTRY_API bool gantry_bundle_built_with(const gantry_bundle* bundle, const char* feature);
// Whether an image, in any of a set of gantry_code_form, is for a compute capability that is
// exactly, at most or at least `capability` (10 * major + minor).
GANTRY_API bool gantry_bundle_has_code(const gantry_bundle* bundle, uint32_t forms,
                                       gantry_comparison comparison, uint32_t capability);
GANTRY_API gantry_error* gantry_bundle_fit_on(const gantry_bundle* bundle, gantry_device* device,
                                              gantry_bundle_fit* fit);

#endif  // GANTRY_C_BUNDLE_H
