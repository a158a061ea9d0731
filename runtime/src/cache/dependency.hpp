// A path that a front end looked at, and what it found there.
#pragma once

#include <string>
#include <tuple>

#include "gantry/plugin/compiler.h"

namespace gantry::core {

struct Dependency {
  static auto fields(auto& self) { return std::tie(self.path, self.state, self.digest); }

  // Whether a front end would find the same now.
  bool still_holds() const;

  std::string path;  // If it is relative, it is to the working directory of the moment.
  gantry_file_state state = GANTRY_FILE_VOLATILE;
  std::string digest;  // Of what was read.
};

}  // namespace gantry::core
