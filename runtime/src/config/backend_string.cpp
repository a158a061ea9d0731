#include "config/backend_string.hpp"

#include <fmt/format.h>

#include <map>
#include <set>
#include <vector>

#include "gantry/error.hpp"
#include "gantry/support/text.hpp"

namespace gantry::core {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kSyntax = ",;:=[]{}\\ \t\r\n";

// The untrimmed pieces between the separators that no backslash protects.
std::vector<std::string_view> split_unescaped(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == separator) {
      pieces.push_back(text.substr(start, i - start));
      start = i + 1;
    }
  }
  pieces.push_back(text.substr(start));
  return pieces;
}

// Drops the backslashes, and the blanks at either end that none protects.
std::string unescape_value(std::string_view text) {
  std::string value;
  std::size_t kept = 0;
  for (std::size_t i = text.find_first_not_of(kBlanks); i < text.size(); ++i) {
    const bool is_blank = kBlanks.find(text[i]) != std::string_view::npos;
    if (text[i] == '\\' && i + 1 < text.size()) ++i;
    value += text[i];
    if (!is_blank) kept = value.size();
  }
  return value.substr(0, kept);
}

std::string escape_value(std::string_view value) {
  std::string text;
  for (const char c : value) {
    if (c != ':' && kSyntax.find(c) != std::string_view::npos) text += '\\';
    text += c;
  }
  return text;
}

// In YAML, the key "<<" would merge maps.
bool is_bare_name(std::string_view name) {
  return !name.empty() && name != "<<" && name.find_first_of(kSyntax) == std::string_view::npos;
}

std::vector<OptionSetting> parse_option_list(std::string_view text, const std::string& place) {
  std::vector<OptionSetting> options;
  std::set<std::string_view> seen;
  for (const std::string_view item : split_unescaped(text, ',')) {
    if (support::trim(item).empty()) continue;
    const std::size_t equals = item.find('=');
    const std::string_view name = support::trim(item.substr(0, equals));
    if (equals == std::string_view::npos || !is_bare_name(name)) {
      fail_at(place, fmt::format("expected key=value, found '{:.80}'; after options, the next "
                                 "backend follows a ';'",
                                 item));
    }
    if (!seen.insert(name).second) fail_at(place, fmt::format("'{:.80}' is set twice", name));
    options.push_back({std::string(name), unescape_value(item.substr(equals + 1)), place});
  }
  return options;
}

// "a,b:key=value": the options are the last backend's.
void append_entry(Settings& settings, std::string_view entry, const std::string& place) {
  const std::size_t colon = entry.find(':');
  for (const std::string_view name : support::split(entry.substr(0, colon), ',')) {
    if (!is_bare_name(name)) {
      fail_at(place, fmt::format("expected a backend's name, then perhaps ':key=value', found "
                                 "'{:.80}'",
                                 name));
    }
    settings.backend->push_back(support::to_lower(name));
  }
  if (colon == std::string_view::npos) return;
  const std::string& backend = settings.backend->back();
  if (backend == kAutoBackend) fail_at(place, "'auto' takes no options; name a backend");
  settings.sections.push_back({backend, place, parse_option_list(entry.substr(colon + 1), place)});
}

bool sets_only_backends(Settings settings) {
  settings.backend.reset();
  settings.sections.clear();
  return settings.empty();
}

}  // namespace

void append_backend_string(Settings& settings, std::string_view text, const std::string& place) {
  if (!settings.backend) settings.backend.emplace();
  const std::string_view trimmed = support::trim(text);
  if (trimmed.starts_with('[') && trimmed.ends_with(']'))
    text = trimmed.substr(1, trimmed.size() - 2);
  for (const std::string_view entry : split_unescaped(text, ';'))
    append_entry(settings, entry, place);
}

void finish_backend_list(Settings& settings, std::string_view place) {
  std::vector<std::string>& names = *settings.backend;
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second) fail_at(place, fmt::format("'{:.80}' is listed twice", name));
  }
  if (!seen.contains(kAutoBackend)) return;
  if (names.size() > 1) fail_at(place, "'auto' cannot be part of a list");
  names.clear();
}

Settings parse_backend_string(std::string_view text, std::string_view origin) {
  Settings settings;
  if (support::trim(text).empty()) return settings;
  const std::string place = fmt::format("{} '{:.80}'", origin, text);
  append_backend_string(settings, text, place);
  finish_backend_list(settings, place);
  return settings;
}

std::string only_backend(std::string_view text) {
  const auto names = parse_backend_string(text).backend;
  if (!names || names->size() != 1) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("expected the name of one backend, found '{}'", text));
  }
  return names->front();
}

std::optional<std::string> print_backend_string(const Settings& settings) {
  if (!sets_only_backends(settings)) return std::nullopt;
  std::map<std::string, std::string> unlisted;  // Each backend's options.
  for (const BackendSection& section : settings.sections) {
    std::string& text = unlisted[section.backend];
    for (const OptionSetting& option : section.options) {
      if (!is_bare_name(option.name)) return std::nullopt;
      text +=
          fmt::format("{}{}={}", text.empty() ? "" : ",", option.name, escape_value(option.text));
    }
  }
  std::vector<std::string> entries = settings.backend.value_or(std::vector<std::string>{});
  for (std::string& entry : entries) {
    if (const auto options = unlisted.extract(entry)) entry += ":" + options.mapped();
  }
  if (!unlisted.empty()) return std::nullopt;
  if (settings.backend && entries.empty()) return std::string(kAutoBackend);
  return fmt::format("{}", fmt::join(entries, settings.sections.empty() ? "," : ";"));
}

}  // namespace gantry::core
