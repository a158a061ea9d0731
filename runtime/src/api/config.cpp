// gantry/c/config.h.
#include "api/config.hpp"

#include <fmt/core.h>

#include <utility>

#include "api/boundary.hpp"
#include "config/backend_string.hpp"
#include "config/check.hpp"
#include "config/environment.hpp"
#include "config/yaml_form.hpp"
#include "gantry/support/text.hpp"
#include "registry/sized.hpp"
#include "setup.hpp"

using namespace gantry::core;

namespace {

gantry_config* new_config(Config config) { return new gantry_config{std::move(config)}; }

Registry plugins_of(const Config& config) {
  return Registry(config.effective_settings().plugin_folders());
}

Settings printable_settings(const gantry_config* handle) {
  const Config& config = required(handle, "the config");
  return checked(config.own_settings(), plugins_of(config));
}

template <typename Read>
gantry_error* change_config(gantry_config* config, Read read_settings) {
  return guard([&] { required(config, "the config").calls.override_with(read_settings()); });
}

struct TypedValue {
  gantry_option_type type;
  OptionValue value;
};

TypedValue read_option(const gantry_config* handle, const char* backend_name, const char* option) {
  const Config& config = required(handle, "the config");
  const Registry registry = plugins_of(config);
  const Backend& backend = registry.backend(required_text(backend_name, "the backend"));
  const std::size_t position =
      backend.schema.position({std::string(required_text(option, "the option")), {}});
  return {backend.schema.options()[position].type,
          options_of(backend, config.own_settings(), registry).all()[position]};
}

}  // namespace

gantry_error* gantry_config_create(gantry_config** config) {
  return guard(config, [] { return new_config({}); });
}

gantry_error* gantry_config_from_file(const char* path, gantry_config** config) {
  return guard(config, [&] {
    return new_config({.file = read_config_file(std::string(required_text(path, "the path")))});
  });
}

gantry_error* gantry_config_from_yaml(const char* text, gantry_config** config) {
  return guard(config, [&] {
    return new_config({.file = read_config_text(required_text(text, "the text"))});
  });
}

gantry_error* gantry_config_from_string(const char* text, gantry_config** config) {
  return guard(config, [&] {
    const bool is_yaml = gantry::support::trim(required_text(text, "the text")).starts_with('{');
    return new_config({.calls = is_yaml ? read_config_text(text) : parse_backend_string(text)});
  });
}

gantry_error* gantry_config_for_backend(const char* backend, gantry_config** config) {
  return guard(config, [&] {
    Settings settings;
    const Registry registry(settings.plugin_folders());
    const Backend& installed = registry.backend(required_text(backend, "the backend"));
    BackendSection section{.backend = installed.name};
    for (const gantry_option& option : installed.schema.options()) {
      section.options.push_back({option.name, option.default_text});
    }
    settings.backend = {installed.name};
    settings.sections = {section};
    return new_config({.calls = settings});
  });
}

gantry_error* gantry_config_copy(const gantry_config* config, gantry_config** copy) {
  return guard(copy, [&] { return new_config(required(config, "the config")); });
}

void gantry_config_destroy(gantry_config* config) { delete config; }

gantry_error* gantry_config_set_backend(gantry_config* config, const char* text) {
  return change_config(config,
                       [&] { return parse_backend_string(required_text(text, "the text")); });
}

gantry_error* gantry_config_set_yaml(gantry_config* config, const char* text) {
  return change_config(config, [&] { return read_config_text(required_text(text, "the text")); });
}

gantry_error* gantry_config_set_plugin_dirs(gantry_config* config, const char* const* folders,
                                            size_t count) {
  return change_config(config, [&] {
    std::vector<std::string> paths;
    for (const char* entry : required_span(folders, count, "the list of folders")) {
      const std::string folder(required_text(entry, "a folder"));
      paths.push_back(folder == kDefaultPluginDir ? folder
                                                  : absolute_path(folder, {}, "plugin_dirs"));
    }
    return Settings{.plugin_dirs = paths};
  });
}

gantry_error* gantry_config_set_use_environment(gantry_config* config, bool use) {
  return change_config(config, [&] { return Settings{.use_environment = use}; });
}

gantry_error* gantry_config_set_trace(gantry_config* config, const char* path) {
  return change_config(config, [&] {
    const bool is_off = path == nullptr || *path == '\0';
    return Settings{.trace_file = is_off ? "" : absolute_path(path, {}, "trace")};
  });
}

gantry_error* gantry_config_set_log(gantry_config* config, const gantry_logger* logger,
                                    gantry_release release) {
  return guard([&] {
    Log& log = required(config, "the config").log;
    if (logger == nullptr) {
      log = {};
      return HostLoan().accept(release);
    }
    const gantry_logger given = read_sized(logger);
    required(given.write, "the logger's function");
    log = Log(given, release);
  });
}

gantry_error* gantry_config_set_option(gantry_config* config, const char* backend,
                                       const char* option, const char* value) {
  return guard([&] {
    Settings calls = required(config, "the config").calls;
    calls.sections.push_back(
        {.backend = gantry::support::to_lower(required_text(backend, "the backend")),
         .options = {{std::string(required_text(option, "the option")),
                      std::string(required_text(value, "the value"))}}});
    config->calls = checked(std::move(calls), plugins_of(*config));
  });
}

gantry_error* gantry_config_get_text(const gantry_config* config, const char* backend,
                                     const char* option, const gantry_sink* text) {
  return guard_text(
      text, [&]() -> std::string { return read_option(config, backend, option).value.text; });
}

gantry_error* gantry_config_get_number(const gantry_config* config, const char* backend,
                                       const char* option, int64_t* number) {
  return guard(number, [&] {
    const auto [type, value] = read_option(config, backend, option);
    if (type == GANTRY_OPTION_REAL) {
      throw gantry::Error(GANTRY_ERROR_INVALID_ARGUMENT,
                          fmt::format("{} of backend '{}' is the real number {}; read it as text",
                                      value.name, backend, value.text));
    }
    const bool names_device =
        type == GANTRY_OPTION_DEVICE && value.number == GANTRY_AUTO && value.text != "auto";
    if (type == GANTRY_OPTION_STRING || names_device) {
      throw gantry::Error(GANTRY_ERROR_INVALID_ARGUMENT,
                          fmt::format("{} of backend '{}' is the text '{}', not a number",
                                      value.name, backend, value.text));
    }
    return value.number;
  });
}

gantry_error* gantry_config_validate(const gantry_config* config) {
  return guard(
      [&] { const Setup setup({required(config, "the config").file, config->calls, Log()}); });
}

gantry_error* gantry_config_to_yaml(const gantry_config* config, const gantry_sink* text) {
  return guard_text(text,
                    [&] { return print_yaml(printable_settings(config), YamlLayout::Block); });
}

gantry_error* gantry_config_to_string(const gantry_config* config, const gantry_sink* text) {
  return guard_text(text, [&] {
    const Settings settings = printable_settings(config);
    const auto line = print_backend_string(settings);
    return line ? *line : print_yaml(settings, YamlLayout::OneLine);
  });
}
