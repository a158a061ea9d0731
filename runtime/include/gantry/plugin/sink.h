// How text and bytes come back from a plugin, so that neither side frees the other's memory.
#ifndef GANTRY_PLUGIN_SINK_H
#define GANTRY_PLUGIN_SINK_H

#include "gantry/c/base.h"

// Appends what it is given. Like every pointer that crosses the boundary, a sink is valid only
// during the call that received it, unless that call's comment says otherwise.
//
// A function that can fail takes a sink `error` last, and writes the reason there before it returns
// anything but GANTRY_OK.
typedef struct gantry_sink {
  void* context;
  void (*write)(void* context, const void* data, size_t size);
} gantry_sink;

typedef struct gantry_bytes {
  const void* data;
  size_t size;
} gantry_bytes;

#endif  // GANTRY_PLUGIN_SINK_H
