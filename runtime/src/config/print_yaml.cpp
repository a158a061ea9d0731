#include <fmt/core.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/emittermanip.h>

#include <string>
#include <utility>
#include <vector>

#include "config/environment.hpp"
#include "config/yaml_form.hpp"
#include "gantry/names.hpp"
#include "gantry/support/text.hpp"

namespace gantry::core {
namespace {

// The emitter replaces what is not UTF-8, and a path need not be. So each byte beyond ASCII passes
// through it as a letter, from U+0180 to U+01FF.
std::string as_letters(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if ((byte & 0x80) != 0) text += (byte & 0x40) != 0 ? '\xC7' : '\xC6';
    text += (byte & 0x80) != 0 ? static_cast<char>(byte & ~0x40) : byte;
  }
  return text;
}

std::string as_bytes(std::string_view letters) {
  std::string bytes;
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const char first = letters[i];
    bytes += (first & 0x80) != 0 ? static_cast<char>(letters[++i] | (first & 1) << 6) : first;
  }
  return bytes;
}

// The emitter is given only strings: it would print numbers in the global locale.
class ConfigPrinter {
 public:
  explicit ConfigPrinter(YamlLayout layout) {
    if (layout == YamlLayout::OneLine) out_.SetMapFormat(YAML::Flow);
    out_.SetSeqFormat(YAML::Flow);
  }

  std::string print(const Settings& settings) && {
    out_ << YAML::BeginMap;
    if (settings.backend) print_backend(*settings.backend);
    print_requirements(settings);
    if (settings.plugin_dirs) list("plugin_dirs", *settings.plugin_dirs);
    print_sections(settings.sections);
    print_memory(settings);
    print_cache(settings);
    print_ops(settings);
    print_trace(settings);
    if (settings.checked) boolean("checked", *settings.checked);
    if (settings.use_environment) boolean("use_environment", *settings.use_environment);
    out_ << YAML::EndMap;
    return as_bytes(out_.c_str());
  }

 private:
  // Left to itself, the emitter writes some text bare that reads back changed, as with a tab.
  void word(const std::string& text) {
    const std::string letters = as_letters(text);
    if (letters.find_first_of("\r\t:'\"\xC6\xC7") != std::string::npos) out_ << YAML::DoubleQuoted;
    out_ << letters;
  }
  void scalar(const std::string& key, std::string_view value) {
    word(key);
    word(escape_variables(value));
  }
  void boolean(const std::string& key, bool value) { scalar(key, value ? "true" : "false"); }
  void size(const std::string& key, std::optional<std::uint64_t> bytes) {
    if (bytes) scalar(key, support::exact_byte_size(*bytes));
  }
  void list(const std::string& key, const std::vector<std::string>& values) {
    out_ << key << YAML::BeginSeq;
    for (const std::string& value : values) word(escape_variables(value));
    out_ << YAML::EndSeq;
  }
  template <typename Body>
  void map(const std::string& key, Body body) {
    word(key);
    out_ << YAML::BeginMap;
    body();
    out_ << YAML::EndMap;
  }

  void print_backend(const std::vector<std::string>& names) {
    if (names.size() > 1) return list("backend", names);
    scalar("backend", names.empty() ? kAutoBackend : names.front());
  }

  void print_requirements(const Settings& settings) {
    if (!settings.required_kind && !settings.required_features && !settings.required_memory) return;
    map("require", [&] {
      if (settings.required_kind) scalar("kind", name_of(*settings.required_kind));
      if (settings.required_features) list("features", feature_names(*settings.required_features));
      size("memory", settings.required_memory);
    });
  }

  void print_sections(const std::vector<BackendSection>& sections) {
    if (sections.empty()) return;
    map("backends", [&] {
      for (const BackendSection& section : sections) {
        map(section.backend, [&] {
          for (const OptionSetting& option : section.options) scalar(option.name, option.text);
        });
      }
    });
  }

  void print_memory(const Settings& settings) {
    const auto& limit = settings.cache_limit;
    if (!settings.step_size && !limit) return;
    map("memory", [&] {
      size("step_size", settings.step_size);
      if (!limit) return;
      scalar("cache_limit", limit->percent ? fmt::format("{}%", *limit->percent)
                                           : support::exact_byte_size(limit->bytes));
    });
  }

  void print_cache(const Settings& settings) {
    if (!settings.cache_enabled) return;
    if (!*settings.cache_enabled || (!settings.cache_dir && !settings.cache_max_size)) {
      return boolean("cache", *settings.cache_enabled);
    }
    map("cache", [&] {
      if (settings.cache_dir) scalar("dir", *settings.cache_dir);
      size("max_size", settings.cache_max_size);
    });
  }

  void print_ops(const Settings& settings) {
    if (settings.ops.empty()) return;
    map("ops", [&] {
      for (const auto& [name, choice] : settings.ops) scalar(name, choice.text);
    });
  }

  void print_trace(const Settings& settings) {
    const auto file = [&](const std::string& key) {
      if (settings.trace_file) {
        scalar(key, settings.trace_file->empty() ? "false" : *settings.trace_file);
      }
    };
    if (!settings.trace_max_size) return file("trace");
    map("trace", [&] {
      file("file");
      size("max_size", settings.trace_max_size);
    });
  }

  YAML::Emitter out_;
};

}  // namespace

std::string print_yaml(const Settings& settings, YamlLayout layout) {
  return ConfigPrinter(layout).print(settings) + (layout == YamlLayout::Block ? "\n" : "");
}

}  // namespace gantry::core
