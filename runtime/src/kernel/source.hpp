// A program's source as the host gave it: read, and checked.
#pragma once

#include <cstdint>
#include <string>

#include "gantry/c/program.h"
#include "gantry/plugin/compiler.h"

namespace gantry::core {

// It borrows the host's name, language and options.
struct Source {
  explicit Source(const gantry_program_source& given);

  // As a plugin takes it, for a device or a target with these features.
  gantry_source abi(std::uint64_t features, const char* device_name) const {
    return {
        sizeof(gantry_source), name, {text.data(), text.size()}, &options, features, device_name};
  }

  const char* name;
  const char* language;  // May be null.
  std::string text;
  gantry_build_options options;
};

}  // namespace gantry::core
