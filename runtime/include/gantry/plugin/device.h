// Device factories, and the tables of what they open.
//
// Any function may be called from any thread, and at the same time as any other, except that calls
// to `submit` and `mark` on one queue never overlap. Queues, marks, kernels and allocations are
// destroyed before their device, marks before their queue, and only when no queued work uses them.
#ifndef GANTRY_PLUGIN_DEVICE_H
#define GANTRY_PLUGIN_DEVICE_H

#include "gantry/c/device_info.h"
#include "gantry/c/manifest.h"
#include "gantry/plugin/command.h"
#include "gantry/plugin/config.h"
#include "gantry/plugin/sink.h"

// A queue runs commands in order; each sees the writes of those before it. A mark is a point in a
// queue. Once one has been reached, the host and other queues see the writes before it.
typedef struct gantry_queue_table {
  uint32_t struct_size;
  // Copies what it needs from `commands`, and need not wait for them.
  gantry_status (*submit)(void* queue, const gantry_command* commands, size_t count,
                          const gantry_sink* error);
  // Waits for all that was submitted before the call, and reports its failure, if any.
  gantry_status (*finish)(void* queue, const gantry_sink* error);
  // Marks the end of what was submitted so far. That work then completes with no further call.
  gantry_status (*mark)(void* queue, bool timed, void** mark, const gantry_sink* error);
  // Sets `reached`, after waiting for it if `wait` is set. Fails if work before the mark failed.
  gantry_status (*check_mark)(void* mark, bool wait, bool* reached, const gantry_sink* error);
  // The device's time between two timed marks that have been reached.
  gantry_status (*seconds_between)(void* start, void* end, double* seconds,
                                   const gantry_sink* error);
  void (*destroy_mark)(void* mark);
  void (*destroy)(void* queue);
} gantry_queue_table;

// Aligned to at least 128 bytes, the size of the widest OpenCL C type.
typedef struct gantry_allocation {
  void* handle;
  void* host_address;  // Null if the host cannot reach it; never null for pinned memory.
} gantry_allocation;

typedef struct gantry_loaded_kernel {
  uint32_t struct_size;     // Set by the runtime.
  uint32_t max_group_size;  // May be below the device's.
  void* handle;
} gantry_loaded_kernel;

// What the runtime may rely on, beyond the contracts here.
typedef enum gantry_trait {
  // Submitting an upload or a download never waits, so the runtime needs no thread for it.
  GANTRY_TRAIT_ASYNC_TRANSFERS = 1 << 0,
  // Open devices keep working in a forked child. Otherwise the child never calls them.
  GANTRY_TRAIT_SURVIVES_FORK = 1 << 1,
} gantry_trait;

typedef struct gantry_device_table {
  uint32_t struct_size;
  const gantry_queue_table* queue;
  // What this backend's compiler needs to know about the device. Valid until `close`.
  const char* (*target)(void* device);
  gantry_status (*allocate)(void* device, gantry_memory_kind kind, uint64_t size,
                            gantry_allocation* allocation, const gantry_sink* error);
  void (*deallocate)(void* device, void* allocation);
  gantry_status (*create_queue)(void* device, void** queue, const gantry_sink* error);
  // Makes a kernel of what this backend's compiler produced. `info` outlives the kernel.
  gantry_status (*load)(void* device, gantry_bytes code, const gantry_kernel_info* info,
                        gantry_loaded_kernel* kernel, const gantry_sink* error);
  void (*unload)(void* device, void* kernel);
  void (*close)(void* device);
  uint32_t traits;  // A set of gantry_trait.
  // For a backend whose `load` runs the driver's compiler: writes code that `load` takes too, and
  // that spares it. It is cached for this device and driver only. May be null, or write nothing.
  gantry_status (*save)(void* device, void* kernel, const gantry_sink* code,
                        const gantry_sink* error);
} gantry_device_table;

typedef struct gantry_device_sink {
  void* context;
  void (*add)(void* context, const gantry_device_info* info);
} gantry_device_sink;

typedef struct gantry_device_factory {
  uint32_t struct_size;
  int32_t priority;  // `auto` asks backends with a higher one first.
  const char* backend;
  void* self;
  const gantry_device_table* device;
  // Reports the devices that `options` leave in play, without opening any. This is the first call
  // that may touch a driver; a missing one is GANTRY_ERROR_UNAVAILABLE with the reason.
  gantry_status (*list)(void* self, gantry_option_values options, const gantry_device_sink* devices,
                        const gantry_sink* error);
  // Opens the device that `list` gave this id under the same options.
  gantry_status (*open)(void* self, gantry_option_values options, uint32_t id, void** device,
                        const gantry_sink* error);
  // The table of an optional ability, such as GANTRY_EXTENSION_INTEROP, or null. May itself be
  // null.
  const void* (*extension)(void* self, const char* name);
} gantry_device_factory;

#endif  // GANTRY_PLUGIN_DEVICE_H
