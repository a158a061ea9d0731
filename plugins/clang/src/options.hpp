// A program's build options, checked and sorted by what they affect.
#pragma once

#include <string>
#include <vector>

#include "gantry/c/base.h"

namespace gantry::frontend {

struct Options {
  std::vector<std::string> defines;  // Each "NAME" or "NAME=VALUE".
  std::vector<std::string> include_dirs;
  std::vector<const char*> clang_flags;  // Only ever from a fixed list, never a user's text.
};

// `given` may be null. Throws Error on an unknown flag or a malformed define.
Options read_options(const gantry_build_options* given);

}  // namespace gantry::frontend
