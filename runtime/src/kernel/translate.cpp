#include "kernel/translate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "failure.hpp"
#include "gantry/error.hpp"
#include "gantry/support/file.hpp"
#include "gantry/support/text.hpp"
#include "registry/call.hpp"

namespace gantry::core {
namespace {

// Lets `step` replace the translation's program, and add warnings.
template <typename Step>
void run_step(Translation& translation, Step step) {
  struct Output {
    Translation next;
    DeferredFailure failure;
  } output{.next = {.compiler = translation.compiler}};
  const gantry_program_sink sink{
      sizeof sink, &output,
      [](void* context, gantry_bytes code, const gantry_manifest* manifest) noexcept {
        auto& self = *static_cast<Output*>(context);
        self.failure.catch_from([&] {
          self.next.manifest = std::make_shared<Manifest>(*manifest, self.next.compiler == nullptr);
          self.next.code.assign(static_cast<const char*>(code.data), code.size);
        });
      },
      [](void* context, const char* message) noexcept {
        auto& self = *static_cast<Output*>(context);
        self.failure.catch_from([&] { self.next.warnings.emplace_back(message); });
      }};
  step(&sink);
  output.failure.rethrow();
  std::ranges::move(output.next.warnings, std::back_inserter(translation.warnings));
  if (output.next.manifest) {
    translation.manifest = std::move(output.next.manifest);
    translation.code = std::move(output.next.code);
  }
  if (!translation.manifest) throw Error(GANTRY_ERROR_INTERNAL, "a plugin returned no program");
}

std::string source_text(const gantry_program_source& source, const char* name) {
  if (source.data == nullptr) return support::read_file(name, GANTRY_MAX_SOURCE_SIZE);
  if (source.size > GANTRY_MAX_SOURCE_SIZE) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("{}: the source has {} bytes; the limit is {}", name, source.size,
                            support::readable_byte_size(GANTRY_MAX_SOURCE_SIZE)));
  }
  return {static_cast<const char*>(source.data), source.size};
}

gantry_build_options checked_options(const gantry_build_options* written) {
  if (written == nullptr) return {.struct_size = sizeof(gantry_build_options)};
  const gantry_build_options options = read_sized(written);
  const auto has_null = [](const char* const* list, std::uint32_t count) {
    return count != 0 && (list == nullptr || std::count(list, list + count, nullptr) != 0);
  };
  if (has_null(options.defines, options.define_count) ||
      has_null(options.include_dirs, options.include_dir_count) ||
      has_null(options.flags, options.flag_count)) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "a build option is null");
  }
  return options;
}

std::span<const gantry_native_language> languages_of(const Driver& driver) {
  const gantry_native_table& table = driver.native();
  return {table.languages, table.build != nullptr ? table.language_count : 0};
}

// Null if the source is in none of the backend's own languages.
const char* native_language(const Driver& driver, const char* language, std::string_view name) {
  const std::string lower_name = support::to_lower(name);
  for (const auto& [candidate, extension] : languages_of(driver)) {
    if (language != nullptr ? std::string_view(language) == candidate
                            : extension != nullptr && lower_name.ends_with(extension)) {
      return candidate;
    }
  }
  return nullptr;
}

const gantry_frontend_factory& find_frontend(const Registry& registry, const Driver& driver,
                                             const char* language, const char* name) {
  if (language == nullptr) return registry.frontend_for_file(name);
  try {
    return registry.frontend(language);
  } catch (const Error& error) {
    std::string own;
    for (const gantry_native_language& native : languages_of(driver)) {
      const std::string quoted = fmt::format(" '{}'", native.name);
      if (own.find(quoted) == std::string::npos) own += quoted;
    }
    throw Error(error.status(),
                fmt::format("{}\nthe own languages of backend '{}':{}", error.what(),
                            driver.backend().name, own.empty() ? " none" : own));
  }
}

}  // namespace

Translation translate(const Registry& registry, const Driver& driver,
                      const gantry_program_source& source) {
  driver.check_usable();
  if (source.name == nullptr && source.data == nullptr) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the source has neither a text nor a file's name");
  }
  const char* name = source.name != nullptr ? source.name : "<source>";
  const std::string text = source_text(source, name);
  const gantry_build_options options = checked_options(source.options);
  const gantry_source input{.struct_size = sizeof input,
                            .name = name,
                            .text = {text.data(), text.size()},
                            .options = &options,
                            .features = driver.info().features,
                            .device_name = driver.info().name};

  Translation translation{.name = name};
  if (const char* language = native_language(driver, source.language, name)) {
    run_step(translation, [&](const gantry_program_sink* sink) {
      call_plugin(driver.native().build, driver.handle(), language, &input, sink);
    });
    return translation;
  }
  const gantry_frontend_factory& frontend = find_frontend(registry, driver, source.language, name);
  translation.compiler = &registry.compiler(driver.backend().name, frontend.format);
  run_step(translation, [&](const gantry_program_sink* sink) {
    call_plugin(frontend.translate, frontend.self, &input, sink);
  });
  for (const gantry_pass_factory* pass : registry.passes(frontend.format)) {
    run_step(translation, [&](const gantry_program_sink* sink) {
      const gantry_bytes code{translation.code.data(), translation.code.size()};
      call_plugin(pass->run, pass->self, code, &translation.manifest->full(), &options, sink);
    });
  }
  return translation;
}

}  // namespace gantry::core
