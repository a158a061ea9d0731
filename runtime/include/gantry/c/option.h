// The schema of a backend's or an operation's options.
#ifndef GANTRY_C_OPTION_H
#define GANTRY_C_OPTION_H

#include "gantry/c/base.h"

// The value of an index option that is set to `auto`.
#define GANTRY_AUTO (-1)

typedef enum gantry_option_type {
  GANTRY_OPTION_BOOL = 0,
  GANTRY_OPTION_INTEGER = 1,  // From `minimum` to `maximum`.
  GANTRY_OPTION_STRING = 2,
  GANTRY_OPTION_CHOICE = 3,  // One of `choices`.
  GANTRY_OPTION_INDEX = 4,   // 0 or more, or `auto`.
  // An index, `auto`, "uuid:..." or `local_rank`. The runtime matches it against the backend's
  // list of devices; a backend has at most one such option.
  GANTRY_OPTION_DEVICE = 5,
  GANTRY_OPTION_REAL = 6,  // Any double.
} gantry_option_type;

typedef struct gantry_option {
  uint32_t struct_size;
  gantry_option_type type;
  const char* name;
  const char* alias;         // A short name, or null.
  const char* default_text;  // As a user would write it.
  const char* help;
  int64_t minimum;
  int64_t maximum;
  const char* const* choices;  // Ends with null.
} gantry_option;

#endif  // GANTRY_C_OPTION_H
