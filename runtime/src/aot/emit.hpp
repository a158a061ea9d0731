// Compiles a source ahead of time, to one file.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernel/source.hpp"
#include "setup.hpp"

namespace gantry::core {

// As gantry_compile_options.
struct EmitOptions {
  std::vector<std::string> targets;  // Never empty.
  std::string kind;
  std::string kernel;  // Empty for all.
  bool is_ir_only = false;
};

struct Emitted {
  std::string file;
  std::vector<std::string> warnings;
  std::set<std::string> included_files;
};

Emitted emit(const Setup& setup, const Source& source, const EmitOptions& options);

}  // namespace gantry::core
