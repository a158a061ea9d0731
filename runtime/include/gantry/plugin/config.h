// Config factories: a backend's name and options. The runtime parses and checks the values.
#ifndef GANTRY_PLUGIN_CONFIG_H
#define GANTRY_PLUGIN_CONFIG_H

#include "gantry/c/option.h"

typedef struct gantry_config_factory {
  uint32_t struct_size;
  const char* backend;  // Lower case.
  const char* help;
  const char* const* aliases;  // Other names for the backend. Null, or ends with null.
  uint32_t option_count;
  const gantry_option* const* options;
} gantry_config_factory;

typedef struct gantry_option_value {
  const char* name;
  const char* text;  // In its canonical spelling.
  // A boolean, an integer, an index or GANTRY_AUTO, a choice's position, or a double's bits.
  int64_t number;
} gantry_option_value;

// A checked value for every option, in the schema's order.
typedef struct gantry_option_values {
  const gantry_option_value* values;
  size_t count;
} gantry_option_values;

#endif  // GANTRY_PLUGIN_CONFIG_H
