// OpenCL C 1.2 to IR.
#pragma once

#include <string>
#include <vector>

#include "gantry/ir/module.hpp"
#include "gantry/plugin/compiler.h"

namespace gantry::frontend {

// The functions that are translated, along with all that they call.
enum class EntryPoints : std::uint8_t {
  Kernels,
  ExternalFunctions,  // Every function that is not static.
};

// A path that the program depends on; see gantry_program_sink.
struct Dependency {
  std::string path;
  gantry_file_state state;
  std::string contents = {};
};

struct Translation {
  ir::Module module;
  std::vector<std::string> warnings;  // Each as a compiler prints it, with its notes.
  std::vector<Dependency> dependencies;
};

// Throws Error: GANTRY_ERROR_INVALID_ARGUMENT for bad options, GANTRY_ERROR_COMPILE for bad source.
// May be called from several threads at once, and needs little of the caller's stack.
Translation translate(const gantry_source& source, EntryPoints entry_points = EntryPoints::Kernels);

}  // namespace gantry::frontend
