#include "kernel/translate.hpp"

#include <fmt/core.h>

#include <span>

#include "aot/bundle.hpp"
#include "gantry/error.hpp"
#include "gantry/support/text.hpp"
#include "kernel/checks.hpp"
#include "kernel/compile.hpp"
#include "kernel/compiler_call.hpp"
#include "registry/call.hpp"

namespace gantry::core {
namespace {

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

Translation for_compiler(const Setup& setup, const Driver& driver, const Source& source,
                         std::string_view format) {
  return {.name = source.name,
          .compiler = &setup.registry().compiler(driver.backend().name, format),
          .cache = &setup.cache()};
}

void require_compiler(const Driver& driver, std::string_view name, std::string_view what_it_needs) {
  if (const char* reason = driver.info().no_compiler_reason) {
    throw Error(GANTRY_ERROR_UNAVAILABLE,
                fmt::format("{}: {} on {}: {}", name, what_it_needs, driver.label(), reason));
  }
}

Translation from_bundle(const Setup& setup, const Driver& driver, const Source& source) {
  const Bundle bundle = Bundle::read_program(source);
  const Bundle::Image* image = bundle.image_for(setup.registry(), driver);
  if (image == nullptr) require_compiler(driver, source.name, "none of the bundle's code runs");
  const Bundle::Program& program = image != nullptr ? bundle.programs[image->program]
                                                    : bundle.program_for(driver.info().features);
  Translation translation = for_compiler(setup, driver, source, program.format);
  translation.program = program.built;
  if (image != nullptr) translation.binaries = image->kernels;
  return translation;
}

Translation from_source(const Setup& setup, const Driver& driver, const Source& source) {
  const gantry_source input = source.abi(driver.info().features, driver.info().name);
  if (const char* language = native_language(driver, source.language, source.name)) {
    const Trace::Time start = Trace::now();
    ProgramCollector collector(/*is_native=*/true);
    collector.run([&](const gantry_program_sink* sink) {
      on_large_stack(
          [&] { call_plugin(driver.native().build, driver.handle(), language, &input, sink); });
    });
    setup.journal().note_build(GANTRY_LOG_INFO, start, fmt::format("build {}", source.name),
                               fmt::format("as {}, for {}", language, driver.label()));
    return {.name = source.name, .program = std::move(collector.program)};
  }
  const gantry_frontend_factory& frontend =
      find_frontend(setup.registry(), driver, source.language, source.name);
  require_compiler(driver, source.name, "only a bundle can run");
  Translation translation = for_compiler(setup, driver, source, frontend.format);
  translation.program = build_portable(setup, frontend, input);
  return translation;
}

}  // namespace

Translation translate_as_given(const Setup& setup, const Driver& driver,
                               const gantry_program_source& given) {
  driver.check_usable();
  const Source source(given);
  return Bundle::is_in(source) ? from_bundle(setup, driver, source)
                               : from_source(setup, driver, source);
}

void follow_checked_mode(const Setup& setup, const Driver& driver, Translation& translation) {
  if (!setup.settings().checked.value_or(false)) return;
  if (translation.compiler == nullptr) {
    translation.program.warnings.push_back(
        fmt::format("{}: warning: checked mode cannot check a native kernel", translation.name));
  } else if (add_checks(setup.registry(), translation.compiler->format, translation.program)) {
    require_compiler(driver, translation.name, "checked mode cannot run");
    translation.binaries.clear();
  }
}

Translation translate(const Setup& setup, const Driver& driver,
                      const gantry_program_source& given) {
  Translation translation = translate_as_given(setup, driver, given);
  follow_checked_mode(setup, driver, translation);
  for (const std::string& warning : translation.program.warnings) {
    setup.log().write(GANTRY_LOG_WARNING, std::string(support::trim(warning)));
  }
  if (translation.compiler != nullptr && setup.cache().is_on()) {
    translation.code_identity = code_identity(*translation.compiler, driver, translation.program);
  }
  return translation;
}

}  // namespace gantry::core
