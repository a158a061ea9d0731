// Compiling ahead of time; see gantry/c/compile.h.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gantry/c/compile.h"
#include "gantry/runtime.hpp"

namespace gantry {

struct CompileOptions {
  std::vector<std::string> targets{};
  std::string emit = "bundle";
  std::string kernel{};
  bool is_ir_only = false;
  BuildOptions build{};
};

struct Compiled {
  std::string bytes;
  std::string warnings;
  std::vector<std::string> included_files{};
};

namespace detail {

inline Compiled compile(const Runtime& runtime, const ProgramSource& source,
                        const CompileOptions& options) {
  Compiled compiled;
  const auto targets = c_strings(options.targets);
  const gantry_sink warnings = sink_for(compiled.warnings);
  std::string paths;
  const gantry_sink included_files = sink_for(paths);
  const gantry_compile_options converted{sizeof converted,
                                         static_cast<std::uint32_t>(targets.size()),
                                         targets.data(),
                                         options.emit.c_str(),
                                         options.kernel.empty() ? nullptr : options.kernel.c_str(),
                                         options.is_ir_only,
                                         &warnings,
                                         &included_files};
  compiled.bytes = text_of(gantry_runtime_compile, runtime.handle(), source.get(), &converted);
  for (const char* path = paths.c_str(); *path != '\0';) {
    path += compiled.included_files.emplace_back(path).size() + 1;
  }
  return compiled;
}

}  // namespace detail

// `name` is for messages.
inline Compiled compile(const Runtime& runtime, std::string_view source,
                        const CompileOptions& options = {}, const std::string& name = "<source>") {
  return detail::compile(runtime, {name, source, options.build}, options);
}

inline Compiled compile_file(const Runtime& runtime, const std::string& path,
                             const CompileOptions& options = {}) {
  return detail::compile(runtime, {path, std::nullopt, options.build}, options);
}

}  // namespace gantry
