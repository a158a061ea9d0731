#include "config/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace gantry::core {
namespace {

void canonicalise_section(BackendSection& section, const Backend& backend) {
  section.backend = backend.name;
  std::set<std::string> seen;
  for (OptionSetting& setting : section.options) {
    const OptionValue value = backend.schema.check(setting);
    if (!seen.insert(value.name).second) {
      fail_at(setting.place, fmt::format("'{}' is set twice, once by its short name", value.name));
    }
    setting = {value.name, value.text, value.place};
  }
}

std::vector<BackendSection> merge_sections(std::vector<BackendSection> sections) {
  struct Merged {
    std::string place;
    std::map<std::string, OptionSetting> options;
  };
  std::map<std::string, Merged> by_backend;
  for (BackendSection& section : sections) {
    Merged& merged =
        by_backend.try_emplace(section.backend, Merged{section.place, {}}).first->second;
    for (const OptionSetting& option : section.options) merged.options[option.name] = option;
  }
  sections.clear();
  for (auto& [backend, merged] : by_backend) {
    BackendSection& section = sections.emplace_back(BackendSection{backend, merged.place, {}});
    for (auto& entry : merged.options) section.options.push_back(std::move(entry.second));
  }
  return sections;
}

// A name and its alias are one entry.
std::vector<std::string> canonical_names(const std::vector<std::string>& names,
                                         const Registry& registry) {
  std::vector<std::string> result;
  std::set<const Backend*> seen;
  for (const std::string& name : names) {
    const Backend* backend = registry.find_backend(name);
    if (!backend || seen.insert(backend).second) result.push_back(backend ? backend->name : name);
  }
  return result;
}

}  // namespace

Settings checked(Settings settings, const Registry& registry) {
  if (settings.backend) settings.backend = canonical_names(*settings.backend, registry);
  for (BackendSection& section : settings.sections) {
    if (const Backend* backend = registry.find_backend(section.backend)) {
      canonicalise_section(section, *backend);
    }
  }
  settings.sections = merge_sections(std::move(settings.sections));
  return settings;
}

OptionValues options_of(const Backend& backend, const Settings& settings,
                        const Registry& registry) {
  std::vector<OptionSetting> options;
  for (const BackendSection& section : settings.sections) {
    if (registry.find_backend(section.backend) != &backend) continue;
    options.insert(options.end(), section.options.begin(), section.options.end());
  }
  return backend.schema.resolve(options);
}

std::vector<std::string> absent_names(const Settings& settings, const Registry& registry) {
  std::vector<std::string> notes;
  for (const BackendSection& section : settings.sections) {
    if (registry.find_backend(section.backend)) continue;
    notes.push_back(with_place(
        section.place,
        fmt::format("the options of backend '{:.80}' are unused: it is {}", section.backend,
                    registry.explain_missing_backend(section.backend))));
  }
  for (const auto& entry : settings.ops) {
    const OptionSetting& choice = entry.second;
    const bool served = std::ranges::any_of(registry.operations(), [&](const Operation& version) {
      return choice.name == version.factory.name && version.is_called(choice.text);
    });
    if (served) continue;
    notes.push_back(with_place(
        choice.place,
        fmt::format("no installed plugin has a version '{:.80}' of the operation '{:.80}'",
                    choice.text, choice.name)));
  }
  return notes;
}

}  // namespace gantry::core
