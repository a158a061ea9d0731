// Takes a source through a front end and the passes, or finds the result in the disk cache.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "cache/dependency.hpp"
#include "kernel/manifest.hpp"
#include "setup.hpp"

namespace gantry::core {

// What a front end, a pass or a backend's own compiler made of a source.
struct BuiltProgram {
  std::string code;
  std::shared_ptr<const Manifest> manifest;
  std::vector<std::string> warnings;
  std::vector<std::string> included_files{};  // Known only to build_portable.
};

// The same, as cache entries and bundles hold it.
struct StoredProgram {
  static auto fields(auto& self) { return std::tie(self.code, self.manifest, self.warnings); }
  static StoredProgram of(const BuiltProgram& program);
  BuiltProgram restore() &&;

  std::string code;
  std::string manifest;
  std::vector<std::string> warnings;
};

// Lets plugins, one after another, replace a program and add to its warnings.
class ProgramCollector {
 public:
  explicit ProgramCollector(bool is_native) : is_native_(is_native) {}

  // `step` calls a plugin with the sink. Throws if there is no program afterwards.
  void run(const std::function<void(const gantry_program_sink*)>& step);

  BuiltProgram program;
  std::vector<Dependency> dependencies;

 private:
  bool is_native_;
};

BuiltProgram build_portable(const Setup& setup, const gantry_frontend_factory& frontend,
                            const gantry_source& source);

}  // namespace gantry::core
