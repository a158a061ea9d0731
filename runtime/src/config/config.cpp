#include "config/config.hpp"

#include <fmt/core.h>

#include <tuple>

#include "config/backend_string.hpp"
#include "config/environment.hpp"
#include "config/yaml_form.hpp"
#include "gantry/error.hpp"
#include "registry/registry.hpp"

namespace gantry::core {
namespace {

// The keys whose value a stronger source replaces whole.
constexpr std::tuple kWholeKeys{
    &Settings::backend,         &Settings::required_kind,  &Settings::required_features,
    &Settings::required_memory, &Settings::plugin_dirs,    &Settings::step_size,
    &Settings::cache_limit,     &Settings::cache_enabled,  &Settings::cache_dir,
    &Settings::cache_max_size,  &Settings::trace_file,     &Settings::trace_max_size,
    &Settings::checked,         &Settings::use_environment};

std::optional<Settings> file_from_environment() {
  const auto path = environment_value("GANTRY_CONFIG");
  if (!path) return std::nullopt;
  try {
    return read_config_file(*path);
  } catch (const Error& error) {
    throw Error(error.status(), fmt::format("{} (the file named by GANTRY_CONFIG)", error.what()));
  }
}

}  // namespace

std::uint64_t MemoryLimit::of(std::uint64_t total_memory) const {
  if (!percent) return bytes;
  return static_cast<std::uint64_t>(static_cast<long double>(total_memory) * (*percent / 100));
}

void Settings::override_with(const Settings& stronger) {
  const auto take = [&](auto key) {
    if (stronger.*key) this->*key = stronger.*key;
  };
  std::apply([&](auto... keys) { (take(keys), ...); }, kWholeKeys);
  sections.insert(sections.end(), stronger.sections.begin(), stronger.sections.end());
  for (const auto& [name, choice] : stronger.ops) ops.insert_or_assign(name, choice);
}

bool Settings::empty() const {
  const auto none_set = [&](auto... keys) { return (!(this->*keys).has_value() && ...); };
  return sections.empty() && ops.empty() && std::apply(none_set, kWholeKeys);
}

MemorySettings Settings::memory() const {
  const MemorySettings defaults;
  return {step_size.value_or(defaults.step_size), cache_limit.value_or(defaults.cache_limit)};
}

std::vector<std::string> Settings::plugin_folders() const {
  return plugin_dirs.value_or(std::vector{std::string(kDefaultPluginDir)});
}

Settings Config::own_settings() const {
  Settings settings = file.value_or(Settings{});
  settings.override_with(calls);
  return settings;
}

Settings Config::effective_settings() const {
  const bool seeks_file = !file && calls.use_environment.value_or(true);
  Settings settings = (seeks_file ? file_from_environment() : file).value_or(Settings{});
  if (calls.use_environment.value_or(settings.use_environment.value_or(true))) {
    const auto text = environment_value("GANTRY_BACKEND");
    if (text) settings.override_with(parse_backend_string(*text, "GANTRY_BACKEND"));
  }
  settings.override_with(calls);
  return settings;
}

}  // namespace gantry::core
