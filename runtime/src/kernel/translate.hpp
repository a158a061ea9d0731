// Makes a program of a source or a bundle, for one device.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/driver.hpp"
#include "gantry/c/program.h"
#include "kernel/portable.hpp"

namespace gantry::core {

struct Translation {
  std::string name;        // For messages.
  BuiltProgram program{};  // Its code is what `compiler` reads or else what the backend loads.
  const gantry_compiler_factory* compiler = nullptr;
  // The rest go with a compiler.
  const DiskCache* cache = nullptr;
  CacheKey code_identity{};
  std::vector<std::string> binaries{};  // From a bundle: none, or the code of each kernel.
  // From a transcript, if any: the code that it has for a kernel of this IR.
  std::function<std::optional<std::string>(std::string_view ir, const gantry_kernel_info&,
                                           const gantry_facts&)>
      kept_code{};
};

Translation translate(const Setup& setup, const Driver& driver, const gantry_program_source& given);

// The two main steps of that: the first ignores the config's `checked`, and the second obeys it.
Translation translate_as_given(const Setup& setup, const Driver& driver,
                               const gantry_program_source& given);
void follow_checked_mode(const Setup& setup, const Driver& driver, Translation& translation);

}  // namespace gantry::core
