// Compiles a source ahead of time, to one file.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "aot/target.hpp"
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

// The source's build flags, and the one that "strict_float" stands for.
std::vector<const char*> flags_for(const Source& source, const Target& target);

Emitted emit(const Setup& setup, const Source& source, const EmitOptions& options);

}  // namespace gantry::core
