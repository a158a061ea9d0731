#include "aot/emit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "aot/bundle.hpp"
#include "gantry/c_strings.hpp"
#include "gantry/sdk/ahead_of_time.hpp"
#include "gantry/support/suggest.hpp"
#include "kernel/checks.hpp"
#include "kernel/compile.hpp"
#include "kernel/compiler_call.hpp"

namespace gantry::core {
namespace {

[[noreturn]] void refuse_to_emit(const std::string& reason) {
  throw Error(GANTRY_ERROR_INVALID_ARGUMENT, reason);
}

class Emitter {
 public:
  Emitter(const Setup& setup, const Source& source) : setup_(setup), source_(source) {}

  std::string bundle(const std::vector<Target>& targets, bool is_ir_only) {
    Bundle bundle;
    for (const Target& target : targets) {
      bundle.targets.push_back(target.text());
      for (const auto& [compiler, code_targets] : target.backends) {
        for (const CodeTarget& code_target : code_targets) {
          bundle.features |= code_target.features;
          const std::uint32_t program = add(bundle, program_for(target, code_target));
          if (!is_ir_only) add_image(bundle, {program, compiler->backend, code_target});
        }
      }
    }
    return bundle.write();
  }

  std::string ir(const Target& target) {
    const Bundle::Program program = program_for(target, only_code_target(target));
    for (const gantry_frontend_factory& frontend : setup_.registry().frontends()) {
      if (frontend.format != program.format || frontend.print == nullptr) continue;
      return text_from_compiler(frontend.print, frontend.self, sdk::bytes_of(program.built.code));
    }
    throw Error(GANTRY_ERROR_UNAVAILABLE, fmt::format("no plugin prints '{}'", program.format));
  }

  std::string backend_file(const Target& target, const EmitOptions& options) {
    const CodeTarget& code_target = only_code_target(target);
    const Bundle::Program program = program_for(target, code_target);
    const gantry_compiler_factory& compiler =
        setup_.registry().compiler(target.backends.front().compiler->backend, program.format);
    const gantry_ahead_of_time_table table = ahead_of_time_of(compiler);
    std::vector<std::string> kinds = detail::read_names(table.emit ? table.kinds : nullptr);
    if (std::ranges::count(kinds, options.kind) == 0) {
      kinds.insert(kinds.end(), {"ir", "bundle"});
      throw Error(GANTRY_ERROR_UNSUPPORTED,
                  fmt::format("backend '{}' cannot emit '{}'; it can emit {}", compiler.backend,
                              options.kind, fmt::join(kinds, ", ")));
    }
    const gantry_manifest manifest = narrowed(program.built.manifest->full(), options.kernel);
    const gantry_emit_request request{sizeof request, options.kind.c_str(),
                                      sdk::bytes_of(program.built.code), &manifest,
                                      code_target.text.c_str()};
    return text_from_compiler(table.emit, compiler.self, &request);
  }

  std::vector<std::string> warnings;
  std::set<std::string> included_files;

 private:
  Bundle::Program program_for(const Target& target, const CodeTarget& code_target) {
    Bundle::Program program = unchecked_program_for(target, code_target);
    if (target.features.contains(kChecked))
      add_checks(setup_.registry(), program.format, program.built);
    return program;
  }

  Bundle::Program unchecked_program_for(const Target& target, const CodeTarget& code_target) {
    if (Bundle::is_in(source_)) {
      if (target.features.contains(kStrictFloat)) {
        refuse_to_emit(fmt::format("'{}' needs the source, not a bundle", kStrictFloat));
      }
      return Bundle::read_program(source_).program_for(code_target.features);
    }
    const std::vector<const char*> flags = flags_for(source_, target);
    gantry_build_options options = source_.options;
    options.flags = flags.data();
    options.flag_count = static_cast<std::uint32_t>(flags.size());
    const std::string label = target.text();
    gantry_source input = source_.abi(code_target.features, label.c_str());
    input.options = &options;

    const Registry& registry = setup_.registry();
    const gantry_frontend_factory& frontend = source_.language != nullptr
                                                  ? registry.frontend(source_.language)
                                                  : registry.frontend_for_file(source_.name);
    Bundle::Program program{frontend.format, build_portable(setup_, frontend, input)};
    for (const std::string& warning : program.built.warnings) {
      if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
    }
    included_files.insert(program.built.included_files.begin(), program.built.included_files.end());
    return program;
  }

  // Gives its index, which is an earlier program's if that is the same.
  static std::uint32_t add(Bundle& bundle, Bundle::Program program) {
    const auto same = std::ranges::find(bundle.programs, program.built.code,
                                        [](const auto& it) -> auto& { return it.built.code; });
    const auto index = static_cast<std::uint32_t>(same - bundle.programs.begin());
    if (same == bundle.programs.end()) bundle.programs.push_back(std::move(program));
    return index;
  }

  void add_image(Bundle& bundle, Bundle::Image image) const {
    const auto is_same = [&](const Bundle::Image& other) {
      return other.program == image.program && other.backend == image.backend &&
             other.target.text == image.target.text;
    };
    if (std::ranges::any_of(bundle.images, is_same)) return;
    const auto& [format, built] = bundle.programs[image.program];
    const gantry_compiler_factory& compiler = setup_.registry().compiler(image.backend, format);
    for (const gantry_kernel_info* kernel : kernels_of(built.manifest->full())) {
      image.kernels.push_back(
          compile_code(compiler, built.code, *kernel, image.target.text.c_str(), sdk::kNoFacts));
    }
    bundle.images.push_back(std::move(image));
  }

  // Any file but a bundle is for one device, or else for the processor.
  static const CodeTarget& only_code_target(const Target& target) {
    const std::vector<CodeTarget>& first = target.backends.front().targets;
    const auto is_device = [&](const BackendTargets& it) {
      return target.features.contains(it.compiler->backend);
    };
    if (std::ranges::count_if(target.backends, is_device) > 1 ||
        std::ranges::count(first, first.front().form, &CodeTarget::form) > 1) {
      refuse_to_emit(fmt::format("target '{}' names several devices, which only a bundle can hold",
                                 target.text()));
    }
    return first.front();
  }

  gantry_manifest narrowed(const gantry_manifest& manifest, const std::string& kernel) const {
    if (kernel.empty()) return manifest;
    std::vector<std::string> names;
    for (const gantry_kernel_info* const& info : kernels_of(manifest)) {
      if (kernel == info->name) return {sizeof manifest, 1, &info};
      names.emplace_back(info->name);
    }
    throw Error(GANTRY_ERROR_NOT_FOUND, fmt::format("{} has no kernel '{}'{}", source_.name, kernel,
                                                    support::suggestion(kernel, names)));
  }

  const Setup& setup_;
  const Source& source_;
};

}  // namespace

std::vector<const char*> flags_for(const Source& source, const Target& target) {
  std::vector flags(source.options.flags, source.options.flags + source.options.flag_count);
  if (!target.features.contains(kStrictFloat)) return flags;
  for (const std::string_view flag : flags) {
    if (flag == "-cl-fast-relaxed-math" || flag == "-cl-finite-math-only") {
      refuse_to_emit(fmt::format("'{}' contradicts the build option {}", kStrictFloat, flag));
    }
  }
  flags.push_back("-ffp-contract=off");
  return flags;
}

Emitted emit(const Setup& setup, const Source& source, const EmitOptions& options) {
  const bool is_bundle = options.kind == "bundle";
  const bool is_ir = options.kind == "ir";
  if (!is_bundle && options.targets.size() > 1)
    refuse_to_emit("only a bundle takes several targets");
  if (!is_bundle && options.is_ir_only) refuse_to_emit("only a bundle can leave its binaries out");
  if ((is_bundle || is_ir) && !options.kernel.empty()) {
    refuse_to_emit(fmt::format("'{}' holds every kernel, so none can be named", options.kind));
  }
  std::vector<Target> targets;
  targets.reserve(options.targets.size());
  for (const std::string& text : options.targets) {
    targets.push_back(Target::parse(setup.registry(), text));
  }

  Emitter emitter(setup, source);
  Emitted emitted;
  if (is_bundle) {
    emitted.file = emitter.bundle(targets, options.is_ir_only);
  } else {
    emitted.file = is_ir ? emitter.ir(targets[0]) : emitter.backend_file(targets[0], options);
  }
  emitted.warnings = std::move(emitter.warnings);
  emitted.included_files = std::move(emitter.included_files);
  return emitted;
}

}  // namespace gantry::core
