#include "registry/registry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <set>

#include "gantry/c_strings.hpp"
#include "gantry/error.hpp"
#include "gantry/plugin/checks.h"
#include "gantry/support/suggest.hpp"
#include "gantry/support/text.hpp"
#include "registry/plugin_file.hpp"

namespace gantry::core {
namespace {

bool is_for_checks(const gantry_pass_factory& pass) {
  return std::string_view(pass.name) == GANTRY_PASS_CHECKS;
}

}  // namespace

Registry::Registry(const std::vector<std::string>& folders) {
  std::set<std::filesystem::path> seen;
  for (const std::string& entry : folders) {
    try {
      const std::string folder = entry == kDefaultPluginDir ? default_plugin_folder() : entry;
      std::error_code unresolved;
      const auto identity = std::filesystem::canonical(folder, unresolved);
      if (unresolved || seen.insert(identity).second) scan(folder);
    } catch (const Error& error) {
      notes_.emplace_back(error.what());
    }
  }
  std::ranges::stable_sort(all_.backends, std::greater{},
                           [](const Backend& backend) { return backend.factory.priority; });
  std::ranges::stable_sort(all_.operations, std::greater{},
                           [](const Operation& version) { return version.factory.priority; });
  std::ranges::stable_sort(all_.passes, {}, &gantry_pass_factory::order);
}

void Registry::scan(const std::string& folder) {
  const std::vector<std::string> paths = plugin_files(folder);
  folders_.push_back(folder);
  for (const std::string& path : paths) add_file(path);
}

void Registry::add_file(const std::string& path) {
  PluginRecord record{.path = path};
  try {
    const gantry_plugin plugin = load_plugin(path);
    record.name = plugin.name;
    record.version = plugin.version ? plugin.version : "";
    const auto earlier = std::ranges::find_if(plugins_, [&](const PluginRecord& other) {
      return other.status == GANTRY_PLUGIN_LOADED && other.name == record.name;
    });
    if (earlier == plugins_.end()) {
      adopt(collect_factories(plugin), path);
      record.status = GANTRY_PLUGIN_LOADED;
    } else {
      earlier->hides.push_back(path);
      record.status = GANTRY_PLUGIN_HIDDEN;
      record.reason = "hidden by " + earlier->path;
    }
  } catch (...) {
    record.reason = current_failure().message;
  }
  plugins_.push_back(std::move(record));
}

void Registry::adopt(Factories factories, const std::string& path) {
  const auto keep = [&](auto& list, auto& factory, const void* earlier, const std::string& what) {
    if (earlier) {
      notes_.push_back(fmt::format("{}: its {} is hidden by an earlier plugin's", path, what));
    } else {
      list.push_back(std::move(factory));
    }
  };
  for (Backend& backend : factories.backends) {
    keep(all_.backends, backend, find_backend(backend.name),
         fmt::format("backend '{}'", backend.name));
  }
  for (auto& factory : factories.frontends) {
    keep(all_.frontends, factory, find_frontend(factory.language),
         fmt::format("front end for {}", factory.language));
  }
  for (auto& factory : factories.compilers) {
    keep(all_.compilers, factory, find_compiler(factory.backend, factory.format),
         fmt::format("compiler for backend '{}'", factory.backend));
  }
  for (auto& factory : factories.fusions) {
    keep(all_.fusions, factory, find_fusion(factory.format),
         fmt::format("fusion of {}", factory.format));
  }
  std::ranges::move(factories.passes, std::back_inserter(all_.passes));
  std::ranges::move(factories.operations, std::back_inserter(all_.operations));
}

const Backend* Registry::find_backend(std::string_view name) const {
  const std::string lower = support::to_lower(name);
  const Backend* by_alias = nullptr;
  for (const Backend& backend : all_.backends) {
    if (backend.name == lower) return &backend;
    if (!by_alias && std::ranges::count(backend.aliases, lower) != 0) by_alias = &backend;
  }
  return by_alias;
}

const Backend& Registry::backend(std::string_view name) const {
  if (const Backend* found = find_backend(name)) return *found;
  throw Error(
      GANTRY_ERROR_UNAVAILABLE,
      fmt::format("backend '{}' is {}{}", name, explain_missing_backend(name), explain_search()));
}

std::string Registry::explain_missing_backend(std::string_view name) const {
  std::vector<std::string> names;
  names.reserve(all_.backends.size());
  for (const Backend& backend : all_.backends) names.push_back(backend.name);
  const auto nearest = support::nearest_name(name, names);
  return nearest ? fmt::format("not installed; the nearest installed name is '{}'", *nearest)
                 : "not installed";
}

std::string Registry::explain_search() const {
  std::string text = folders_.empty()
                         ? "\n  no plugin folder was read"
                         : fmt::format("\n  plugins were sought in {}", fmt::join(folders_, ", "));
  for (const std::string& note : notes_) text += "\n  " + note;
  for (const PluginRecord& plugin : plugins_) {
    if (plugin.status != GANTRY_PLUGIN_FAILED) continue;
    text += fmt::format("\n  {}: {}", plugin.path, plugin.reason);
  }
  return text;
}

const gantry_frontend_factory* Registry::find_frontend(std::string_view language) const {
  for (const auto& factory : all_.frontends) {
    if (language == factory.language) return &factory;
  }
  return nullptr;
}

const gantry_fusion_factory* Registry::find_fusion(std::string_view format) const {
  for (const auto& factory : all_.fusions) {
    if (format == factory.format) return &factory;
  }
  return nullptr;
}

const gantry_frontend_factory& Registry::frontend(std::string_view language) const {
  if (const auto* found = find_frontend(language)) return *found;
  std::vector<std::string> languages;
  languages.reserve(all_.frontends.size());
  for (const auto& factory : all_.frontends) languages.emplace_back(factory.language);
  throw Error(GANTRY_ERROR_UNAVAILABLE,
              fmt::format("no plugin has a front end for the language '{}'{}{}", language,
                          support::suggestion(language, languages), explain_search()));
}

const gantry_frontend_factory& Registry::frontend_for_file(std::string_view path) const {
  const std::string lower = support::to_lower(path);
  for (const auto& factory : all_.frontends) {
    for (const std::string& extension : detail::read_names(factory.file_extensions)) {
      if (lower.ends_with(support::to_lower(extension))) return factory;
    }
  }
  return frontend(GANTRY_LANGUAGE_OPENCL_C);
}

const gantry_compiler_factory* Registry::find_compiler(std::string_view backend,
                                                       std::string_view format) const {
  for (const auto& factory : all_.compilers) {
    if (backend == factory.backend && format == factory.format) return &factory;
  }
  return nullptr;
}

const gantry_compiler_factory& Registry::compiler(std::string_view backend,
                                                  std::string_view format) const {
  if (const auto* found = find_compiler(backend, format)) return *found;
  throw Error(GANTRY_ERROR_UNAVAILABLE, fmt::format("no plugin compiles '{}' for backend '{}'{}",
                                                    format, backend, explain_search()));
}

std::vector<const gantry_pass_factory*> Registry::passes(std::string_view format) const {
  std::vector<const gantry_pass_factory*> found;
  for (const auto& factory : all_.passes) {
    if (format == factory.format && !is_for_checks(factory)) found.push_back(&factory);
  }
  return found;
}

const gantry_pass_factory* Registry::find_checks(std::string_view format) const {
  for (const auto& factory : all_.passes) {
    if (format == factory.format && is_for_checks(factory)) return &factory;
  }
  return nullptr;
}

}  // namespace gantry::core
