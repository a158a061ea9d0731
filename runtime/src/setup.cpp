#include "setup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/backend_string.hpp"
#include "config/check.hpp"
#include "gantry/error.hpp"
#include "gantry/support/suggest.hpp"

namespace gantry::core {

Setup::Setup(const Config& config)
    : settings_(config.effective_settings()),
      journal_(config.log, settings_),
      registry_(settings_.plugin_folders()),
      cache_(settings_, config.log),
      notes_(registry_.notes()) {
  settings_ = checked(std::move(settings_), registry_);
  std::ranges::move(absent_names(settings_, registry_), std::back_inserter(notes_));
  log_findings();
}

void Setup::log_findings() const {
  for (const PluginRecord& plugin : registry_.plugins()) {
    if (plugin.status == GANTRY_PLUGIN_LOADED) {
      log().write(GANTRY_LOG_DEBUG, fmt::format("loaded plugin '{}' {} from {}", plugin.name,
                                                plugin.version, plugin.path));
    } else {
      log().write(plugin.status == GANTRY_PLUGIN_HIDDEN ? GANTRY_LOG_INFO : GANTRY_LOG_WARNING,
                  fmt::format("refused the plugin {}: {}", plugin.path, plugin.reason));
    }
  }
  for (const std::string& note : notes_) log().write(GANTRY_LOG_WARNING, note);
}

Settings Setup::settings_with(std::string_view backend_string) const {
  Settings settings = settings_;
  settings.override_with(parse_backend_string(backend_string));
  return checked(std::move(settings), registry_);
}

Choice Setup::choose(std::string_view backend_string, const OpenDevice& open) const {
  return choose_device(registry_, settings_with(backend_string), open);
}

std::vector<const Operation*> Setup::operation_versions(std::string_view name,
                                                        std::string_view backend) const {
  std::vector<const Operation*> versions;
  std::vector<std::string> others;
  for (const Operation& version : registry_.operations()) {
    if (!version.suits(backend)) continue;
    if (name == version.factory.name) {
      versions.push_back(&version);
    } else {
      others.emplace_back(version.factory.name);
    }
  }
  if (versions.empty()) {
    throw Error(GANTRY_ERROR_NOT_FOUND,
                fmt::format("no plugin has the operation '{}' for backend '{}'{}", name, backend,
                            support::suggestion(name, others)));
  }

  const auto entry = settings_.ops.find(name);
  if (entry == settings_.ops.end()) return versions;
  const OptionSetting& choice = entry->second;
  std::vector<std::string> names;
  names.reserve(versions.size());
  for (const Operation* version : versions) names.push_back(version->name);
  std::erase_if(versions,
                [&](const Operation* version) { return !version->is_called(choice.text); });
  if (versions.empty()) {
    const std::string message = fmt::format(
        "operation '{}' has no version '{:.80}' for backend '{}', only {}{}", name, choice.text,
        backend, fmt::join(names, ", "), support::suggestion(choice.text, names));
    throw Error(GANTRY_ERROR_NOT_FOUND, with_place(choice.place, message));
  }
  return versions;
}

}  // namespace gantry::core
