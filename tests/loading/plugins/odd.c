// Plugins that are each unusual in one way, which the build picks with a macro.
#include <stdlib.h>

#include "gantry/plugin.h"

#ifdef NO_ENTRY

__attribute__((constructor)) static void must_not_run(void) { abort(); }

#else

int gantry_test_absent(void);

static gantry_status run_pass(void* self, gantry_bytes ir, const gantry_manifest* manifest,
                              const gantry_build_options* options,
                              const gantry_program_sink* output, const gantry_sink* error) {
  (void)self, (void)ir, (void)manifest, (void)options, (void)output, (void)error;
#if defined(MISSING_DEPENDENCY) || defined(MISSING_SYMBOL)
  gantry_test_absent();
#endif
  return GANTRY_OK;
}

// As a later version of the ABI would lay it out.
static struct {
  gantry_pass_factory known;
  uint64_t added;
} pass = {{sizeof pass, 0, "odd", "none", NULL, run_pass}, UINT64_MAX};

static gantry_status register_factories(const gantry_registrar* host, const gantry_sink* error) {
#ifdef SHORT_STRUCT
  pass.known.struct_size = offsetof(gantry_pass_factory, run);
#endif
  host->add_pass(host->context, &pass.known);
#ifdef REFUSES
  error->write(error->context, "no licence", 10);
  return GANTRY_ERROR_UNAVAILABLE;
#else
  (void)error;
  return GANTRY_OK;
#endif
}

const gantry_plugin* gantry_plugin_entry(void) {
  static gantry_plugin plugin = {GANTRY_ABI_MAJOR, sizeof plugin, "odd", NULL, register_factories};
#ifdef OTHER_ABI
  plugin.abi_major = GANTRY_ABI_MAJOR + 1;
#endif
  return &plugin;
}

#endif
