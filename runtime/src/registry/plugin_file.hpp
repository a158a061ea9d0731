// Finds plugin files and loads them.
#pragma once

#include <string>
#include <vector>

#include "gantry/plugin.h"

namespace gantry::core {

// The folder gantry/ beside libgantry.
std::string default_plugin_folder();

// The files named *.so, in order of name. Throws if the folder cannot be read.
std::vector<std::string> plugin_files(const std::string& folder);

// Maps the file for the life of the process. Throws the reason if it is not a plugin of this ABI.
gantry_plugin load_plugin(const std::string& path);

}  // namespace gantry::core
