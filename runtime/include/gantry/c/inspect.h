// What a runtime found: plugins, backends, devices and operations, and why it chooses as it does.
//
// Each list is delivered by calling `visit` once for each entry, with the caller's `context`. An
// entry is valid during that call, but the strings of a gantry_option last for ever. No string is
// null unless its comment says so. Only the last three functions touch a driver.
#ifndef GANTRY_C_INSPECT_H
#define GANTRY_C_INSPECT_H

#include "gantry/c/config.h"
#include "gantry/c/device_info.h"
#include "gantry/c/handles.h"

typedef enum gantry_plugin_status {
  GANTRY_PLUGIN_LOADED = 0,
  GANTRY_PLUGIN_HIDDEN = 1,  // An earlier one has the same name.
  GANTRY_PLUGIN_FAILED = 2,
} gantry_plugin_status;

typedef struct gantry_plugin_report {
  uint32_t struct_size;
  gantry_plugin_status status;
  const char* path;
  const char* name;  // Empty if the file was refused before it could say.
  const char* version;
  const char* reason;        // Why it is not loaded.
  const char* const* hides;  // The paths of later plugins with its name. Ends with null.
} gantry_plugin_report;

typedef struct gantry_backend_report {
  uint32_t struct_size;
  int32_t priority;
  const char* name;
  const char* plugin;
  const char* help;
  const char* const* aliases;           // Ends with null.
  const gantry_option* const* options;  // Ends with null.
  bool is_requested;                    // The config names it, or says `auto`.
} gantry_backend_report;

typedef struct gantry_operation_report {
  uint32_t struct_size;
  int32_t priority;
  const char* name;
  const char* plugin;
  const char* help;
  const char* backend;                  // Empty: every backend.
  const char* const* operands;          // Outputs first. Ends with null.
  const gantry_option* const* options;  // Ends with null.
  const char* version;                  // What `ops` calls it.
  uint32_t output_count;
} gantry_operation_report;

// What became of a device, or of a whole backend, when one device was chosen.
typedef struct gantry_verdict {
  uint32_t struct_size;
  bool is_chosen;
  const char* backend;
  const gantry_device_info* device;  // Null if the verdict is on the whole backend.
  const char* reason;                // Why it was passed over.
} gantry_verdict;

// The runtime's config with the environment applied. The caller destroys it.
GANTRY_API gantry_error* gantry_runtime_config(const gantry_runtime* runtime,
                                               gantry_config** config);
// What is allowed but perhaps not meant, such as a section for a backend that is not installed.
GANTRY_API gantry_error* gantry_runtime_notes(const gantry_runtime* runtime,
                                              void (*visit)(void* context, const char* note),
                                              void* context);
// Every file that was considered, in the order of the search.
GANTRY_API gantry_error* gantry_runtime_plugins(const gantry_runtime* runtime,
                                                void (*visit)(void* context,
                                                              const gantry_plugin_report* plugin),
                                                void* context);
// The installed backends, in the order in which `auto` asks them.
GANTRY_API size_t gantry_runtime_backend_count(const gantry_runtime* runtime);
GANTRY_API gantry_error* gantry_runtime_backends(
    const gantry_runtime* runtime,
    void (*visit)(void* context, const gantry_backend_report* backend), void* context);
// Every version of every operation, highest priority first.
GANTRY_API gantry_error* gantry_runtime_operations(
    const gantry_runtime* runtime,
    void (*visit)(void* context, const gantry_operation_report* operation), void* context);

// All the devices of one backend, whose name may have options after it. Opens none. A missing
// plugin or driver is GANTRY_ERROR_UNAVAILABLE.
GANTRY_API gantry_error* gantry_runtime_list_devices(
    const gantry_runtime* runtime, const char* backend,
    void (*visit)(void* context, const gantry_device_info* device), void* context);
// Whether a device of this backend meets the config's requirements and opens. It stays open.
GANTRY_API bool gantry_runtime_is_usable(gantry_runtime* runtime, const char* backend);
// Chooses and opens a device by a backend string, or by the config if that is null or empty. Gives
// the chosen one first, then all that was passed over. That nothing qualifies is not an error.
GANTRY_API gantry_error* gantry_runtime_choose(gantry_runtime* runtime, const char* backend,
                                               void (*visit)(void* context,
                                                             const gantry_verdict* verdict),
                                               void* context);

#endif  // GANTRY_C_INSPECT_H
