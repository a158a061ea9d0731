// Errors. A function that can fail returns one, or null on success; the caller destroys it. On
// failure, nothing is written to the function's results.
#ifndef GANTRY_C_ERROR_H
#define GANTRY_C_ERROR_H

#include "gantry/c/base.h"

typedef struct gantry_error gantry_error;

GANTRY_API gantry_status gantry_error_status(const gantry_error* error);
// Valid until the error is destroyed.
GANTRY_API const char* gantry_error_message(const gantry_error* error);
// Accepts null.
GANTRY_API void gantry_error_destroy(gantry_error* error);

#endif  // GANTRY_C_ERROR_H
