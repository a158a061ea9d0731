#include <fmt/core.h>

#include <filesystem>
#include <set>
#include <utility>

#include "config/backend_string.hpp"
#include "config/environment.hpp"
#include "config/yaml_form.hpp"
#include "gantry/names.hpp"
#include "gantry/support/suggest.hpp"
#include "gantry/support/text.hpp"
#include "gantry/support/yaml.hpp"
#include "registry/registry.hpp"

namespace gantry::core {
namespace {

using yaml::Entry;
using yaml::Node;

std::optional<MemoryLimit> parse_memory_limit(std::string_view text) {
  if (!text.ends_with('%')) {
    const auto bytes = support::parse_byte_size(text);
    return bytes ? std::optional(MemoryLimit{.bytes = *bytes}) : std::nullopt;
  }
  const auto percent = support::parse_real(support::trim(text.substr(0, text.size() - 1)));
  const bool is_share = percent && *percent >= 0 && *percent <= 100;
  return is_share ? std::optional(MemoryLimit{.percent = percent}) : std::nullopt;
}

// A section with nothing in it, as when its contents are commented out, sets nothing.
const Node* find_set(const Node& map, std::string_view key) {
  const Node* value = map.find(key);
  return value && !value->is_null() ? value : nullptr;
}

std::string expanded(const Node& node) { return expand_variables(node.as_string(), node.place()); }

template <typename Value>
Value parsed(const Node& node, std::optional<Value> (*parse)(std::string_view),
             std::string_view expected) {
  if (!node.is_scalar()) node.fail_expected(expected);
  const std::string written = expanded(node);
  if (const auto value = parse(support::trim(written))) return *value;
  node.fail(fmt::format("expected {}, found '{:.80}'", expected, written));
}

std::uint64_t byte_size(const Node& node) {
  return parsed(node, support::parse_byte_size, "a size such as 4096, 512MiB or 2GiB");
}

template <typename Enum, std::size_t N>
Enum named(const Node& node, const std::array<Named<Enum>, N>& table, std::string_view what) {
  const std::string name = support::to_lower(expanded(node));
  if (const auto value = value_named(table, name)) return *value;
  node.fail(fmt::format("unknown {} '{:.80}'{}", what, name,
                        support::suggestion(name, all_names(table))));
}

class ConfigReader {
 public:
  explicit ConfigReader(std::string folder) : folder_(std::move(folder)) {}

  Settings read(const Node& root) && {
    root.check_keys({"backend", "require", "plugin_dirs", "backends", "memory", "cache", "ops",
                     "trace", "checked", "use_environment"});
    if (const Node* node = find_set(root, "backends")) read_sections(*node);
    if (const Node* node = root.find("backend")) read_backend(*node);
    if (const Node* node = find_set(root, "require")) read_requirements(*node);
    if (const Node* node = find_set(root, "plugin_dirs")) read_plugin_dirs(*node);
    if (const Node* node = find_set(root, "memory")) read_memory(*node);
    if (const Node* node = find_set(root, "cache")) read_cache(*node);
    if (const Node* node = find_set(root, "ops")) read_ops(*node);
    if (const Node* node = find_set(root, "trace")) read_trace(*node);
    if (const Node* node = root.find("checked")) {
      settings_.checked = parsed(*node, support::parse_boolean, "true or false");
    }
    if (const Node* node = root.find("use_environment")) {
      settings_.use_environment = parsed(*node, support::parse_boolean, "true or false");
    }
    return std::move(settings_);
  }

 private:
  std::string path(const Node& node, std::string_view written) const {
    return absolute_path(written, folder_, node.place());
  }

  void read_backend(const Node& node) {
    if (node.one_or_many().empty()) node.fail("'backend' is empty; name one, or say auto");
    for (const Node& item : node.one_or_many()) {
      if (!item.is_scalar()) item.fail_expected("a backend's name (options go under 'backends')");
      append_backend_string(settings_, expanded(item), item.place());
    }
    finish_backend_list(settings_, node.place());
  }

  void read_sections(const Node& node) {
    std::set<std::string> seen;
    for (const Entry& entry : node.entries()) {
      BackendSection section{support::to_lower(entry.name()), entry.key.place(), {}};
      if (!seen.insert(section.backend).second) {
        entry.key.fail(fmt::format("backend '{:.80}' has two sections", section.backend));
      }
      for (const Entry& option : entry.value.entries()) {
        // An empty value's own place is that of whatever follows it.
        if (option.value.is_null())
          option.key.fail(fmt::format("'{:.80}' has no value", option.name()));
        section.options.push_back({option.name(), expanded(option.value), option.key.place()});
      }
      settings_.sections.push_back(std::move(section));
    }
  }

  void read_requirements(const Node& node) {
    node.check_keys({"kind", "features", "memory"});
    if (const Node* kind = node.find("kind")) {
      settings_.required_kind = named(*kind, kDeviceKindNames, "kind of device");
    }
    if (const Node* features = node.find("features")) {
      settings_.required_features = 0;
      for (const Node& item : features->one_or_many()) {
        *settings_.required_features |= named(item, kFeatureNames, "feature");
      }
    }
    if (const Node* memory = node.find("memory")) settings_.required_memory = byte_size(*memory);
  }

  void read_plugin_dirs(const Node& node) {
    auto& folders = settings_.plugin_dirs.emplace();
    for (const Node& item : node.one_or_many()) {
      const std::string written = expanded(item);
      folders.push_back(written == kDefaultPluginDir ? written : path(item, written));
    }
  }

  void read_memory(const Node& node) {
    node.check_keys({"step_size", "cache_limit"});
    if (const Node* step = node.find("step_size")) {
      settings_.step_size = byte_size(*step);
      if (*settings_.step_size == 0 || *settings_.step_size > kMaxStepSize) {
        step->fail_expected("a step size from 1 byte to " + support::exact_byte_size(kMaxStepSize));
      }
    }
    if (const Node* limit = node.find("cache_limit")) {
      settings_.cache_limit =
          parsed(*limit, parse_memory_limit, "a size such as 512MiB, or a share from 0% to 100%");
    }
  }

  void read_cache(const Node& node) {
    if (!node.is_map()) {
      settings_.cache_enabled =
          parsed(node, support::parse_boolean, "false, true, or a map with 'dir' and 'max_size'");
      return;
    }
    node.check_keys({"dir", "max_size"});
    settings_.cache_enabled = true;
    if (const Node* dir = node.find("dir")) settings_.cache_dir = path(*dir, expanded(*dir));
    if (const Node* size = node.find("max_size")) settings_.cache_max_size = byte_size(*size);
  }

  void read_ops(const Node& node) {
    for (const Entry& entry : node.entries()) {
      settings_.ops[entry.name()] = {entry.name(), expanded(entry.value), entry.key.place()};
    }
  }

  void read_trace(const Node& node) {
    if (!node.is_map()) return read_trace_file(node);
    node.check_keys({"file", "max_size"});
    if (const Node* file = node.find("file")) read_trace_file(*file);
    if (const Node* size = node.find("max_size")) settings_.trace_max_size = byte_size(*size);
  }

  // Empty text means none, so that a variable which is not set can stand here.
  void read_trace_file(const Node& node) {
    constexpr std::string_view kExpected = "a file's path, or false";
    if (!node.is_scalar()) node.fail_expected(kExpected);
    const std::string written = expanded(node);
    const std::optional<bool> is_on = written.empty() ? false : support::parse_boolean(written);
    if (is_on.value_or(false)) node.fail_expected(kExpected);
    settings_.trace_file = is_on ? "" : path(node, written);
  }

  std::string folder_;
  Settings settings_;
};

}  // namespace

Settings read_config_file(const std::string& path) {
  const Node root = yaml::load_file(path);
  return ConfigReader(std::filesystem::absolute(path).parent_path()).read(root);
}

Settings read_config_text(std::string_view text) {
  return ConfigReader({}).read(yaml::parse(text, "<config>"));
}

}  // namespace gantry::core
