// A runtime's log. Its messages are never printed: they go to the host's logger, if there is one.
#ifndef GANTRY_C_LOG_H
#define GANTRY_C_LOG_H

#include "gantry/c/base.h"

typedef enum gantry_log_level {
  GANTRY_LOG_DEBUG = 0,    // What went as usual: a plugin loaded, code found in the cache.
  GANTRY_LOG_INFO = 1,     // What was chosen or passed over, and what had to be compiled.
  GANTRY_LOG_WARNING = 2,  // What was worked around: a plugin refused, a library missing.
  GANTRY_LOG_ERROR = 3,    // A failure that no call is left to report.
} gantry_log_level;

// `write` is called as a call of the API returns, or on a stream's thread, perhaps on several
// threads at once. The runtime then holds no lock, so it may take the host's own and use Gantry. A
// message is lent for the call. It may have several lines, and has no line break at its end.
typedef struct gantry_logger {
  uint32_t struct_size;
  gantry_log_level level;  // The lowest that `write` gets.
  void (*write)(void* context, gantry_log_level level, const char* message);
  void* context;
} gantry_logger;

#endif  // GANTRY_C_LOG_H
