// The YAML form of a config.
#pragma once

#include <string>
#include <string_view>

#include "config/config.hpp"

namespace gantry::core {

Settings read_config_file(const std::string& path);
// Relative paths start at the working directory.
Settings read_config_text(std::string_view text);

enum class YamlLayout { Block, OneLine };

// Prints the keys that are set. Each backend has at most one section.
std::string print_yaml(const Settings& settings, YamlLayout layout);

}  // namespace gantry::core
