// Device factories, and the tables of what they open.
//
// Any function may be called from any thread, and at the same time as any other, except that calls
// to `submit`, `replay` and `mark` on one queue never overlap. Queues, marks, kernels, allocations
// and sequences are destroyed before their device, marks before their queue, and only when no
// queued work uses them.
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

// A sequence's commands as they are now. Only launches, copies and fills are among them.
typedef struct gantry_replay {
  uint32_t struct_size;
  uint32_t command_count;
  const gantry_command* commands;
  // In rising order, the indices of those that have been replaced, each by one of its own kind,
  // since the sequence was prepared or last replayed without failure. What the old ones named may
  // be gone.
  uint32_t changed_count;
  const uint32_t* changed;
} gantry_replay;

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
  // A sequence is an array of commands in a form that is quick to submit again and again. A backend
  // has all three of these or none. Without them, or if `prepare` leaves `sequence` null, the array
  // goes to `submit`. Neither `prepare` nor `replay` keeps a pointer into the array.
  gantry_status (*prepare)(void* device, const gantry_command* commands, size_t count,
                           void** sequence, const gantry_sink* error);
  // Does what `submit` would with the commands. Calls for one sequence never overlap. Its earlier
  // replays may still be running on this queue, as they were submitted, but on no other.
  gantry_status (*replay)(void* sequence, void* queue, const gantry_replay* replay,
                          const gantry_sink* error);
  // The kernels and allocations that it names may be gone.
  void (*discard)(void* sequence);
  // Where an allocation starts, as gantry_wrapped::address would say, so that the runtime can tell
  // whether wrapped memory overlaps it. If null, its `host_address` stands for that.
  uint64_t (*address)(void* allocation);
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
  // May be null. Gives the table of an ability, such as GANTRY_EXTENSION_INTEROP, or null.
  const void* (*extension)(void* self, const char* name);
} gantry_device_factory;

#endif  // GANTRY_PLUGIN_DEVICE_H
