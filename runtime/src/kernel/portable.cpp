#include "kernel/portable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

#include "cache/build_id.hpp"
#include "failure.hpp"
#include "gantry/sdk/boundary.hpp"
#include "kernel/compiler_call.hpp"
#include "store/archive.hpp"
#include "store/manifest_bytes.hpp"
#include "store/seal.hpp"

namespace gantry::core {
namespace {

using Passes = std::vector<const gantry_pass_factory*>;

// Which files a source includes is known only once it has been read, so they are no part of the
// key: the entry lists them, and serves while they are as it says.
struct ProgramEntry {
  static auto fields(auto& self) { return std::tie(self.dependencies, self.program); }

  std::vector<Dependency> dependencies;
  StoredProgram program;
};

CacheKey program_key(const gantry_frontend_factory& frontend, const Passes& passes,
                     const gantry_source& source) {
  std::vector<std::string> builds{build_id_of(program_key), build_id_of(frontend.translate)};
  for (const gantry_pass_factory* pass : passes) builds.push_back(build_id_of(pass->run));
  if (!frontend.is_cacheable || std::ranges::count(builds, "") != 0) return {};
  const gantry_build_options& options = *source.options;
  return digest_of(encode("program", builds, frontend.language, source.name,
                          sdk::view_of(source.text), source.features, source.device_name,
                          std::span(options.defines, options.define_count),
                          std::span(options.include_dirs, options.include_dir_count),
                          std::span(options.flags, options.flag_count)));
}

BuiltProgram with_included_files(BuiltProgram program, const std::vector<Dependency>& looked_at) {
  for (const Dependency& file : looked_at) {
    if (file.state == GANTRY_FILE_READ) program.included_files.push_back(file.path);
  }
  return program;
}

std::optional<BuiltProgram> cached_program(const DiskCache& cache, const CacheKey& key) {
  const std::optional<std::string> found = cache.find(key);
  if (!found) return std::nullopt;
  std::optional<BuiltProgram> program;
  // What cannot be read is a miss.
  attempt([&] {
    auto entry = decode<ProgramEntry>(*found);
    if (!std::ranges::all_of(entry.dependencies, &Dependency::still_holds)) return;
    program = with_included_files(std::move(entry.program).restore(), entry.dependencies);
  });
  return program;
}

}  // namespace

StoredProgram StoredProgram::of(const BuiltProgram& program) {
  return {program.code, encode_manifest(*program.manifest), program.warnings};
}

BuiltProgram StoredProgram::restore() && {
  return {std::move(code), decode_manifest(manifest), std::move(warnings)};
}

void ProgramCollector::run(const std::function<void(const gantry_program_sink*)>& step) {
  // A pass is still reading the old program while it gives the new one.
  struct Output {
    ProgramCollector& collector;
    BuiltProgram next{};
    DeferredFailure failure{};
  } output{*this};
  const gantry_program_sink sink{
      sizeof sink, &output,
      [](void* context, gantry_bytes code, const gantry_manifest* manifest) noexcept {
        auto& self = *static_cast<Output*>(context);
        self.failure.catch_from([&] {
          self.next.manifest = std::make_shared<Manifest>(*manifest, self.collector.is_native_);
          self.next.code = sdk::view_of(code);
        });
      },
      [](void* context, const char* message) noexcept {
        auto& self = *static_cast<Output*>(context);
        self.failure.catch_from([&] { self.collector.program.warnings.emplace_back(message); });
      },
      [](void* context, const char* path, gantry_file_state state, gantry_bytes contents) noexcept {
        auto& self = *static_cast<Output*>(context);
        self.failure.catch_from([&] {
          self.collector.dependencies.push_back({path, state, digest_of(sdk::view_of(contents))});
        });
      }};
  step(&sink);
  output.failure.rethrow();
  if (output.next.manifest) {
    program.manifest = std::move(output.next.manifest);
    program.code = std::move(output.next.code);
  }
  if (!program.manifest) throw Error(GANTRY_ERROR_INTERNAL, "a plugin returned no program");
}

BuiltProgram build_portable(const Setup& setup, const gantry_frontend_factory& frontend,
                            const gantry_source& source) {
  const Passes passes = setup.registry().passes(frontend.format);
  const DiskCache& cache = setup.cache();
  const CacheKey key = cache.is_on() ? program_key(frontend, passes, source) : CacheKey();
  const Trace::Time start = Trace::now();
  if (auto cached = cached_program(cache, key)) {
    setup.journal().note_build(GANTRY_LOG_DEBUG, start, fmt::format("load {}", source.name),
                               "from the disk cache");
    return std::move(*cached);
  }

  ProgramCollector collector(/*is_native=*/false);
  BuiltProgram& program = collector.program;
  collector.run([&](const gantry_program_sink* sink) {
    call_compiler(frontend.translate, frontend.self, &source, sink);
  });
  for (const gantry_pass_factory* pass : passes) {
    collector.run([&](const gantry_program_sink* sink) {
      call_compiler(pass->run, pass->self, sdk::bytes_of(program.code), &program.manifest->full(),
                    source.options, sink);
    });
  }
  if (!key.empty() &&
      std::ranges::count(collector.dependencies, GANTRY_FILE_VOLATILE, &Dependency::state) == 0) {
    cache.store(key, encode(ProgramEntry{collector.dependencies, StoredProgram::of(program)}));
  }
  setup.journal().note_build(GANTRY_LOG_INFO, start, fmt::format("translate {}", source.name),
                             why_not_cached(key));
  return with_included_files(std::move(program), collector.dependencies);
}

}  // namespace gantry::core
