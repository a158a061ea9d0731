// The plugin ABI. A plugin is a shared library that exports gantry_plugin_entry and needs nothing
// from libgantry. It stays mapped until the process exits. No exception may cross this boundary.
#ifndef GANTRY_PLUGIN_H
#define GANTRY_PLUGIN_H

#include "gantry/plugin/compiler.h"
#include "gantry/plugin/config.h"
#include "gantry/plugin/device.h"
#include "gantry/plugin/fusion.h"
#include "gantry/plugin/interop.h"
#include "gantry/plugin/log.h"
#include "gantry/plugin/native.h"
#include "gantry/plugin/operation.h"

#define GANTRY_ABI_MAJOR 1

// Factories, and all that they point to, must stay valid until the process exits.
typedef struct gantry_registrar {
  uint32_t struct_size;
  void* context;
  void (*add_config)(void* context, const gantry_config_factory* factory);
  void (*add_device)(void* context, const gantry_device_factory* factory);
  void (*add_frontend)(void* context, const gantry_frontend_factory* factory);
  void (*add_pass)(void* context, const gantry_pass_factory* factory);
  void (*add_compiler)(void* context, const gantry_compiler_factory* factory);
  void (*add_operation)(void* context, const gantry_operation_factory* factory);
  void (*add_fusion)(void* context, const gantry_fusion_factory* factory);
} gantry_registrar;

typedef struct gantry_plugin {
  uint32_t abi_major;  // First in every version of the ABI, and checked before anything else.
  uint32_t struct_size;
  const char* name;
  const char* version;
  // Called whenever plugins are read, as for each runtime, perhaps from several threads at once.
  // Touches no driver.
  gantry_status (*register_factories)(const gantry_registrar* registrar, const gantry_sink* error);
} gantry_plugin;

GANTRY_API const gantry_plugin* gantry_plugin_entry(void);

#endif  // GANTRY_PLUGIN_H
