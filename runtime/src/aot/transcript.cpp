#include "aot/transcript.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "aot/bundle.hpp"
#include "aot/emit.hpp"
#include "aot/stand_in.hpp"
#include "aot/stored_fusion.hpp"
#include "gantry/sdk/ahead_of_time.hpp"
#include "kernel/checks.hpp"
#include "kernel/compile.hpp"
#include "store/archive.hpp"
#include "store/manifest_bytes.hpp"
#include "store/seal.hpp"

namespace gantry::core {
namespace {

std::string digest_of_program(const BuiltProgram& program) {
  return digest_of(encode(program.code, encode_manifest(*program.manifest)));
}

}  // namespace

std::optional<std::string> Transcript::Store::recall(Entries Answers::* kind,
                                                     const std::string& key, const Ask& ask) {
  std::unique_lock lock(mutex);
  Entries& entries = answers.*kind;
  if (const auto found = entries.find(key); found != entries.end()) return found->second;
  if (!is_being_taken || !ask) return std::nullopt;
  lock.unlock();
  std::string answer = ask();
  lock.lock();
  return entries.try_emplace(key, std::move(answer)).first->second;
}

Transcript::Transcript(const std::shared_ptr<const Setup>& setup, const Target& target,
                       const gantry_compiler_factory& compiler, const CodeTarget& code_target)
    : Transcript(*open_stand_in(setup, compiler, code_target),
                 {compiler.backend, compiler.format, code_target}, Fit::Code) {
  target_ = target;
  store_->is_being_taken = true;
}

Transcript::Transcript(Device& device, Answers answers, Fit fit)
    : device_(device),
      fit_(fit),
      compiler_(device.setup().registry().compiler(device.driver().backend().name, answers.format)),
      store_(std::make_shared<Store>()),
      fusion_(stored_fusion(*this, compiler_.format)),
      plans_(device, this) {
  for (const StoredVersion& version : answers.versions) operations_.emplace_back(*this, version);
  store_->answers = std::move(answers);
}

Answers Transcript::answers() const {
  const std::lock_guard lock(store_->mutex);
  return store_->answers;
}

std::set<std::string> Transcript::included_files() const {
  const std::lock_guard lock(store_->mutex);
  return store_->included_files;
}

std::optional<std::string> Transcript::recall(Entries Answers::* kind, const std::string& key,
                                              const Ask& ask) const {
  // What suited another backend serves only where nothing else can.
  const bool is_outdone = fit_ == Fit::Programs && !failure_of([&] { check_plugins(); });
  return is_outdone ? std::nullopt : store_->recall(kind, key, ask);
}

void Transcript::check_plugins() const {
  const Registry& registry = device_->setup().registry();
  const std::lock_guard lock(store_->mutex);
  const Answers& answers = store_->answers;
  std::set<std::string> missing;
  if (answers.has_fused && registry.find_fusion(answers.format) == nullptr) {
    missing.insert("a plugin that fuses");
  }
  for (const StoredVersion& version : answers.versions) {
    const auto is_like = [&](const Operation& other) {
      return version.operation == other.factory.name;
    };
    if (std::ranges::none_of(registry.operations(), is_like)) {
      missing.insert(fmt::format("the plugin '{}'", version.plugin));
    }
    if (registry.frontends().empty()) missing.insert("a front end");
  }
  const char* no_compiler = device_->driver().info().no_compiler_reason;
  if (no_compiler != nullptr && (answers.has_fused || !answers.versions.empty())) {
    missing.insert(fmt::format("a compiler ({})", no_compiler));
  }
  if (missing.empty()) return;
  throw Error(GANTRY_ERROR_UNAVAILABLE, fmt::format("planning anew needs what is not installed: {}",
                                                    fmt::join(missing, ", ")));
}

BuiltProgram Transcript::build_for_target(const gantry_program_source& given) {
  gantry_program_source source = given;
  const Source read(given);
  const std::vector<const char*> flags = flags_for(read, *target_);
  gantry_build_options options = read.options;
  options.flags = flags.data();
  options.flag_count = static_cast<std::uint32_t>(flags.size());
  source.options = &options;
  source.data = read.text.data();
  source.size = read.text.size();
  BuiltProgram built = translate_as_given(device_->setup(), device_->driver(), source).program;
  if (target_->features.contains(kChecked))
    add_checks(device_->setup().registry(), compiler_.format, built);
  const std::lock_guard lock(store_->mutex);
  store_->included_files.insert(built.included_files.begin(), built.included_files.end());
  return built;
}

Translation Transcript::build(std::string_view key, const gantry_program_source& source) {
  const std::string digest = digest_of(encode("built", key));
  store_->recall(&Answers::programs, digest,
                 [&] { return encode(StoredProgram::of(build_for_target(source))); });
  Translation translation =
      translation_of(digest, source.name != nullptr ? source.name : "<source>");
  cover_code(translation);
  return translation;
}

std::string Transcript::keep_program(const gantry_program_source& source) {
  const gantry_build_options options = Source(source).options;
  std::string key =
      digest_of(encode("source", source.language, sdk::view_of({source.data, source.size}),
                       std::span(options.defines, options.define_count),
                       std::span(options.include_dirs, options.include_dir_count),
                       std::span(options.flags, options.flag_count)));
  store_->recall(&Answers::programs, key,
                 [&] { return encode(StoredProgram::of(build_for_target(source))); });
  return key;
}

std::string Transcript::keep_fused(const BuiltProgram& program) const {
  std::string key = digest_of_program(program);
  store_->recall(&Answers::programs, key, [&] { return encode(StoredProgram::of(program)); });
  const std::lock_guard lock(store_->mutex);
  store_->answers.has_fused = true;
  return key;
}

BuiltProgram Transcript::program(const std::string& key) const {
  const std::optional<std::string> stored = store_->recall(&Answers::programs, key, nullptr);
  if (!stored) throw Error(GANTRY_ERROR_NOT_FOUND, "the bundle lacks the program");
  return decode<StoredProgram>(*stored).restore();
}

Translation Transcript::translation_of(const std::string& key, const char* name) const {
  const DiskCache& cache = device_->setup().cache();
  Translation translation{
      .name = name, .program = program(key), .compiler = &compiler_, .cache = &cache};
  if (!target_) follow_checked_mode(device_->setup(), device_->driver(), translation);
  if (cache.is_on()) {
    translation.code_identity = code_identity(compiler_, device_->driver(), translation.program);
  }
  return translation;
}

Translation Transcript::translate(const gantry_program_source& source) {
  if (source.language != nullptr &&
      std::string_view(source.language) == StoredOperation::kKeptLanguage) {
    return translation_of(std::string(sdk::view_of({source.data, source.size})), source.name);
  }
  return core::translate(device_->setup(), device_->driver(), source);
}

// The code for a launch's own facts is the fastest. That for none is kept too, for other launches
// on a device that cannot compile.
void Transcript::cover_code(Translation& translation) const {
  if (fit_ != Fit::Code) return;
  translation.kept_code = [store = store_, &compiler = compiler_, &driver = device_->driver(),
                           identity = digest_of_program(translation.program)](
                              std::string_view ir, const gantry_kernel_info& kernel,
                              const gantry_facts& facts) {
    const auto code_for = [&](const gantry_facts& known) {
      return store->recall(&Answers::code, code_key(identity, kernel, known), [&] {
        return compile_code(compiler, ir, kernel, driver.target(), known);
      });
    };
    const std::optional<std::string> special = code_for(facts);
    if (store->is_being_taken) {
      code_for(sdk::kNoFacts);
      const std::lock_guard lock(store->mutex);
      for (const auto& needed : std::span(kernel.requirements, kernel.requirement_count)) {
        store->answers.required_features |= needed.feature;
      }
    }
    return special || driver.info().no_compiler_reason == nullptr ? special
                                                                  : code_for(sdk::kNoFacts);
  };
}

const gantry_fusion_factory* Transcript::installed_fusion() const {
  if (device_->driver().info().no_compiler_reason != nullptr) return nullptr;
  return device_->setup().registry().find_fusion(compiler_.format);
}

std::vector<const Operation*> Transcript::operation_versions(std::string_view name) {
  std::vector<const Operation*> installed;
  const std::optional<Error> absence = failure_of([&] {
    installed = device_->setup().operation_versions(name, device_->driver().backend().name);
  });
  const std::lock_guard lock(store_->mutex);
  const auto has_name = [&](const StoredOperation& it) {
    return name == it.version().factory.name;
  };
  if (target_ && std::ranges::none_of(operations_, has_name)) {
    for (const Operation* version : installed) {
      if (version->factory.backend != nullptr) continue;
      store_->answers.versions.push_back(StoredOperation::describe(*version));
      operations_.emplace_back(*this, store_->answers.versions.back(), version);
    }
  }
  std::vector<const Operation*> versions;
  for (const StoredOperation& operation : operations_) {
    if (has_name(operation)) versions.push_back(&operation.version());
  }
  if (!target_) versions.insert(versions.end(), installed.begin(), installed.end());
  if (!versions.empty()) return versions;
  throw absence.value_or(Error(
      GANTRY_ERROR_UNSUPPORTED,
      fmt::format("only a portable version of operation '{}' can be bundled, and there is none, or "
                  "'ops' names another",
                  name)));
}

}  // namespace gantry::core
