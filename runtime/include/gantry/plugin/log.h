// The extension through which a backend writes to the host's log. Factories need none: they serve
// every runtime of the process, and the runtime logs their warnings and their reasons to decline.
#ifndef GANTRY_PLUGIN_LOG_H
#define GANTRY_PLUGIN_LOG_H

#include "gantry/c/log.h"

#define GANTRY_EXTENSION_LOG "gantry.log/1"

typedef struct gantry_log_table {
  uint32_t struct_size;
  // Called once, straight after the device has been opened or adopted, if the host has a logger.
  // `logger` is valid until `close` returns. The runtime adds the device's name to each message.
  void (*attach)(void* device, const gantry_logger* logger);
} gantry_log_table;

#endif  // GANTRY_PLUGIN_LOG_H
