// A config: which backends to try, their options, and where plugins are.
//
// A config holds at most one file, and above it what calls have set. A runtime puts GANTRY_BACKEND
// between the two, and reads GANTRY_CONFIG if there is no file. Functions that need a backend's
// schema load the config's plugins, which touches no driver. Threads may share a config that none
// of them changes. A call that fails leaves the config as it was.
#ifndef GANTRY_C_CONFIG_H
#define GANTRY_C_CONFIG_H

#include "gantry/c/error.h"
#include "gantry/c/log.h"
#include "gantry/c/native.h"
#include "gantry/c/option.h"
#include "gantry/plugin/sink.h"

typedef struct gantry_config gantry_config;

// A config that sets nothing.
GANTRY_API gantry_error* gantry_config_create(gantry_config** config);
GANTRY_API gantry_error* gantry_config_from_file(const char* path, gantry_config** config);
// The text counts as the config's file. Its relative paths start at the working directory.
GANTRY_API gantry_error* gantry_config_from_yaml(const char* text, gantry_config** config);
// Reads a backend string, such as "cpu:num_threads=2", or a YAML map in braces.
GANTRY_API gantry_error* gantry_config_from_string(const char* text, gantry_config** config);
// A config that picks a backend beside libgantry, with every option set to its default.
GANTRY_API gantry_error* gantry_config_for_backend(const char* backend, gantry_config** config);
GANTRY_API gantry_error* gantry_config_copy(const gantry_config* config, gantry_config** copy);
// Accepts null.
GANTRY_API void gantry_config_destroy(gantry_config* config);

// Sets the backends and options that a backend string names. A blank one changes nothing.
GANTRY_API gantry_error* gantry_config_set_backend(gantry_config* config, const char* text);
// Sets the keys that YAML text names, such as "memory: {step_size: 4KiB}".
GANTRY_API gantry_error* gantry_config_set_yaml(gantry_config* config, const char* text);
// "default" stands for the folder beside libgantry.
GANTRY_API gantry_error* gantry_config_set_plugin_dirs(gantry_config* config,
                                                       const char* const* folders, size_t count);
// If false, GANTRY_BACKEND and GANTRY_CONFIG are ignored.
GANTRY_API gantry_error* gantry_config_set_use_environment(gantry_config* config, bool use);
// Sets the file of the key `trace`. Null or empty turns tracing off.
GANTRY_API gantry_error* gantry_config_set_trace(gantry_config* config, const char* path);
// Gives the runtimes that are made of this config, or of its copies, a logger in place of any
// other. Null means none. `release` is called once no config, runtime or device is left to use it.
GANTRY_API gantry_error* gantry_config_set_log(gantry_config* config, const gantry_logger* logger,
                                               gantry_release release);

// `value` is spelled as in a file. It is checked at once if the backend is installed.
GANTRY_API gantry_error* gantry_config_set_option(gantry_config* config, const char* backend,
                                                  const char* option, const char* value);
// The config's own value or else the default, in its canonical spelling.
GANTRY_API gantry_error* gantry_config_get_text(const gantry_config* config, const char* backend,
                                                const char* option, const gantry_sink* text);
// The same as 0 or 1, an integer, an index or GANTRY_AUTO, or a choice's position. Any other
// value, such as a real number, is an error.
GANTRY_API gantry_error* gantry_config_get_number(const gantry_config* config, const char* backend,
                                                  const char* option, int64_t* number);

// Fails as making a runtime with this config would.
GANTRY_API gantry_error* gantry_config_validate(const gantry_config* config);

// These write the keys that the config sets, so that parsing the text gives it back. The string is
// a backend string if one can say it all, and otherwise a YAML map on one line.
GANTRY_API gantry_error* gantry_config_to_yaml(const gantry_config* config,
                                               const gantry_sink* text);
GANTRY_API gantry_error* gantry_config_to_string(const gantry_config* config,
                                                 const gantry_sink* text);

#endif  // GANTRY_C_CONFIG_H
