// The extension through which a backend shares objects with the host; see gantry/c/interop.h.
#ifndef GANTRY_PLUGIN_INTEROP_H
#define GANTRY_PLUGIN_INTEROP_H

#include "gantry/c/native.h"
#include "gantry/plugin/device.h"

#define GANTRY_EXTENSION_INTEROP "gantry.interop/1"

// The handles of one kind of object. `object` is what the device's table made.
typedef struct gantry_handle_source {
  // All that can be asked for or given; the runtime refuses other names. Null, or ends with null.
  const char* const* names;
  gantry_status (*get)(void* device, void* object, const char* name, bool retain, uint64_t* value,
                       const gantry_sink* error);
} gantry_handle_source;

typedef struct gantry_wrapped {
  gantry_allocation allocation;
  // Where the memory starts, from which the runtime works out alignment and overlap. If the API
  // has no addresses: 0, and the memory is aligned as any allocation is.
  uint64_t address;
} gantry_wrapped;

// Any function may be null. Where the API counts references, those that adopt or wrap take one,
// and `close`, the queue's `destroy` and `unwrap` give it back. They never destroy the host's
// object.
typedef struct gantry_interop_table {
  uint32_t struct_size;
  gantry_handle_source device;
  gantry_handle_source queue;  // Its `get` first submits any work that the queue has batched.
  gantry_handle_source allocation;
  // As the factory's `open`, and describes the device to `info`. `handles` may hold a device's
  // names and a queue's; if it has a queue's, all of it then goes to `adopt_queue` too.
  gantry_status (*adopt_device)(void* self, gantry_option_values options,
                                gantry_native_handles handles, const gantry_device_sink* info,
                                void** device, const gantry_sink* error);
  gantry_status (*adopt_queue)(void* device, gantry_native_handles handles, void** queue,
                               const gantry_sink* error);
  // Refuses memory of another device, or smaller than `size`, as far as the API can tell.
  gantry_status (*wrap)(void* device, gantry_native_handles handles, uint64_t size,
                        gantry_wrapped* wrapped, const gantry_sink* error);
  void (*unwrap)(void* device, void* allocation);  // In place of `deallocate`.
} gantry_interop_table;

#endif  // GANTRY_PLUGIN_INTEROP_H
