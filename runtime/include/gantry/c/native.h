// What passes between the host and a backend untouched: native handles and host functions.
#ifndef GANTRY_C_NATIVE_H
#define GANTRY_C_NATIVE_H

#include "gantry/c/base.h"
#include "gantry/plugin/sink.h"

// An object of a backend's own API, under a name that the backend defines, such as "context".
typedef struct gantry_native_handle {
  const char* name;
  uint64_t value;
} gantry_native_handle;

typedef struct gantry_native_handles {
  const gantry_native_handle* handles;
  size_t count;
} gantry_native_handles;

// One work-group of a launch: the global ids from `begin` up to `end` on each axis.
typedef struct gantry_work_group {
  const gantry_range* range;
  uint64_t id[3];
  uint64_t begin[3];
  uint64_t end[3];
} gantry_work_group;

// A kernel that is a function of the host's. It is called once for each work-group, from several
// threads at once, and must not use Gantry. `arguments` has an address for each parameter: of a
// buffer's first element, of the group's local memory, or of a value, which may be unaligned. A
// failure is reported by the next wait.
typedef struct gantry_host_function {
  gantry_status (*call)(void* user_data, void* const* arguments, const gantry_work_group* group,
                        const gantry_sink* error);
  void* user_data;
} gantry_host_function;

// Tells the host that Gantry no longer uses something it was lent. `call` may be null. It is not
// called if the function that it was given to fails.
typedef struct gantry_release {
  void (*call)(void* user_data);
  void* user_data;
} gantry_release;

#endif  // GANTRY_C_NATIVE_H
