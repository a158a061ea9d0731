// What one plugin registers, copied at this version's struct sizes and checked: every function and
// name that the ABI does not call optional is there, and `help` is never null.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gantry/plugin.h"
#include "registry/options.hpp"

namespace gantry::core {

struct Backend {
  std::string name;
  std::string plugin;
  std::string help;
  std::vector<std::string> aliases;
  OptionSchema schema;
  // Call through `device` and `queue`, not through the table pointers in these three.
  gantry_device_factory factory{};
  gantry_device_table device{};
  gantry_queue_table queue{};
};

// One version of an operation.
struct Operation {
  // Whether `ops` means this version by `text`: its own name, or its plugin's.
  bool is_called(const std::string& text) const { return text == name || text == plugin; }
  bool suits(std::string_view backend) const {
    return !factory.backend || backend == factory.backend;
  }

  std::string name;
  std::string plugin;
  OptionSchema schema;
  std::vector<std::string> operand_names;
  gantry_operation_factory factory{};
};

struct Factories {
  std::vector<Backend> backends;
  std::vector<gantry_frontend_factory> frontends;
  std::vector<gantry_pass_factory> passes;
  std::vector<gantry_compiler_factory> compilers;
  std::vector<Operation> operations;
  std::vector<gantry_fusion_factory> fusions;
};

// Throws if the plugin fails or registers anything malformed.
Factories collect_factories(const gantry_plugin& plugin);

}  // namespace gantry::core
