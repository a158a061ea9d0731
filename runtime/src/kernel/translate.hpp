// Takes a program's source through a front end and the passes, or through its own backend.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/driver.hpp"
#include "gantry/c/program.h"
#include "kernel/manifest.hpp"
#include "registry/registry.hpp"

namespace gantry::core {

struct Translation {
  std::string name;  // For messages.
  std::string code;  // What `compiler` reads or, with no compiler, what the backend loads.
  const gantry_compiler_factory* compiler = nullptr;
  std::shared_ptr<const Manifest> manifest;
  std::vector<std::string> warnings;
};

Translation translate(const Registry& registry, const Driver& driver,
                      const gantry_program_source& source);

}  // namespace gantry::core
