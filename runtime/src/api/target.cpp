// gantry/c/target.h and gantry/c/compile.h.
#include "gantry/c/target.h"

#include <algorithm>

#include "aot/emit.hpp"
#include "aot/target.hpp"
#include "api/objects.hpp"
#include "gantry/c/compile.h"
#include "gantry/c_strings.hpp"

using namespace gantry::core;

struct gantry_target {
  explicit gantry_target(Target parsed) : target(std::move(parsed)), text(target.text()) {
    for (const std::string& feature : target.features) features.push_back(feature.c_str());
    for (const BackendTargets& it : target.backends) backends.push_back(it.compiler->backend);
    features.push_back(nullptr);
    backends.push_back(nullptr);
    const bool has_platform = !target.architecture.empty();
    info = {.struct_size = sizeof info,
            .bits = has_platform ? Target::kBits : 0,
            .text = text.c_str(),
            .architecture = target.architecture.c_str(),
            .os = has_platform ? Target::kOs.data() : "",
            .processor = target.processor.c_str(),
            .features = features.data(),
            .backends = backends.data()};
    target.backends.clear();  // They point into the runtime.
  }

  Target target;
  std::string text;
  std::vector<const char*> features;
  std::vector<const char*> backends;
  gantry_target_info info{};
};

gantry_error* gantry_runtime_parse_target(gantry_runtime* runtime, const char* text,
                                          gantry_target** target) {
  return guard(target, [&] {
    return new gantry_target(
        Target::parse(object(runtime).setup().registry(), required_text(text, "the target")));
  });
}

void gantry_target_destroy(gantry_target* target) { delete target; }

const gantry_target_info* gantry_target_get_info(const gantry_target* target) {
  return target != nullptr ? &target->info : nullptr;
}

bool gantry_target_has_feature(const gantry_target* target, const char* feature) {
  return target != nullptr && feature != nullptr && target->target.features.contains(feature);
}

gantry_error* gantry_runtime_compile(gantry_runtime* runtime, const gantry_program_source* source,
                                     const gantry_compile_options* options,
                                     const gantry_sink* output) {
  return guard_text(output, [&] {
    const auto given = options != nullptr ? read_sized(options) : gantry_compile_options{};
    EmitOptions wanted{.kind = given.emit != nullptr ? given.emit : "bundle",
                       .kernel = given.kernel != nullptr ? given.kernel : "",
                       .is_ir_only = given.is_ir_only};
    for (const char* text : required_span(given.targets, given.target_count, "the targets")) {
      wanted.targets.emplace_back(required_text(text, "a target"));
    }
    if (wanted.targets.empty()) wanted.targets = {"host"};

    Emitted emitted =
        emit(object(runtime).setup(), Source(read_sized(&required(source, "the source"))), wanted);
    for (std::string& warning : emitted.warnings) {
      warning += '\n';
      if (given.warnings)
        given.warnings->write(given.warnings->context, warning.data(), warning.size());
    }
    if (const gantry_sink* sink = given.included_files) {
      for (const std::string& path : emitted.included_files) {
        sink->write(sink->context, path.c_str(), path.size() + 1);
      }
    }
    return std::move(emitted.file);
  });
}
