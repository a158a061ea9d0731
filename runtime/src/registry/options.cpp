#include "registry/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <optional>

#include "gantry/c_strings.hpp"
#include "gantry/device_info.hpp"
#include "gantry/error.hpp"
#include "gantry/support/suggest.hpp"
#include "gantry/support/text.hpp"
#include "registry/sized.hpp"

namespace gantry::core {
namespace {

using Parsed = std::optional<OptionValue>;

OptionValue number_value(std::int64_t number) {
  return {.text = std::to_string(number), .number = number};
}

bool means_auto(std::string_view word) { return word == "auto" || word == "-1"; }

Parsed parse_bool_option(std::string_view word) {
  const auto value = support::parse_boolean(word);
  if (!value) return std::nullopt;
  return OptionValue{.text = *value ? "true" : "false", .number = *value ? 1 : 0};
}

Parsed parse_integer_option(std::string_view word, std::int64_t minimum, std::int64_t maximum) {
  const auto value = support::parse_integer(word);
  if (!value || *value < minimum || *value > maximum) return std::nullopt;
  return number_value(*value);
}

Parsed parse_real_option(std::string_view word) {
  const auto value = support::parse_real(word);
  if (!value) return std::nullopt;
  return OptionValue{.text = fmt::to_string(*value), .number = std::bit_cast<std::int64_t>(*value)};
}

Parsed parse_choice_option(std::string_view word, const char* const* choices) {
  for (std::int64_t i = 0; choices[i]; ++i) {
    if (support::to_lower(choices[i]) == word) return OptionValue{.text = choices[i], .number = i};
  }
  return std::nullopt;
}

Parsed parse_index_option(std::string_view word) {
  if (means_auto(word)) return OptionValue{.text = "auto", .number = GANTRY_AUTO};
  return parse_integer_option(word, 0, std::numeric_limits<std::uint32_t>::max());
}

// Takes the digits with or without dashes, and after the "GPU-" that vendors' tools print.
Parsed parse_uuid_option(std::string_view word) {
  std::string digits(word.substr(word.starts_with("gpu-") ? 4 : 0));
  std::erase(digits, '-');
  std::uint8_t uuid[16];
  if (digits.size() != 2 * sizeof uuid) return std::nullopt;
  for (std::size_t i = 0; i < sizeof uuid; ++i) {
    const auto byte = support::parse_unsigned("0x" + digits.substr(2 * i, 2));
    if (!byte) return std::nullopt;
    uuid[i] = static_cast<std::uint8_t>(*byte);
  }
  if (uuid_text(uuid).empty()) return std::nullopt;
  return OptionValue{.text = std::string(kUuidPrefix) + uuid_text(uuid), .number = GANTRY_AUTO};
}

Parsed parse_device_option(const std::string& word) {
  if (word == kLocalRank) return OptionValue{.text = word, .number = GANTRY_AUTO};
  if (word.starts_with(kUuidPrefix)) return parse_uuid_option(word.substr(kUuidPrefix.size()));
  return parse_index_option(word);
}

Parsed parse_option(const gantry_option& option, const std::string& text) {
  const std::string word = support::to_lower(support::trim(text));
  switch (option.type) {
    case GANTRY_OPTION_BOOL: return parse_bool_option(word);
    case GANTRY_OPTION_INTEGER: {
      // `auto` leaves a count to its default.
      const bool is_auto = means_auto(word) && option.minimum >= 0;
      return parse_integer_option(is_auto ? option.default_text : word, option.minimum,
                                  option.maximum);
    }
    case GANTRY_OPTION_STRING: return OptionValue{.text = text};
    case GANTRY_OPTION_CHOICE: {
      const Parsed choice = parse_choice_option(word, option.choices);
      return choice || !means_auto(word) ? choice : parse_choice_option("auto", option.choices);
    }
    case GANTRY_OPTION_INDEX: return parse_index_option(word);
    case GANTRY_OPTION_DEVICE: return parse_device_option(word);
    case GANTRY_OPTION_REAL: return parse_real_option(word);
  }
  return std::nullopt;
}

std::string expectation(const gantry_option& option, std::string_view text) {
  switch (option.type) {
    case GANTRY_OPTION_BOOL: return "true or false";
    case GANTRY_OPTION_INTEGER:
      return fmt::format("a whole number from {} to {}", option.minimum, option.maximum);
    case GANTRY_OPTION_CHOICE: {
      const auto choices = detail::read_names(option.choices);
      return fmt::format("one of {}; the nearest is '{}'", fmt::join(choices, ", "),
                         support::nearest_name(text, choices).value_or(""));
    }
    case GANTRY_OPTION_DEVICE: return "an index, auto, local_rank, or 'uuid:' and 32 hex digits";
    case GANTRY_OPTION_REAL: return "a number";
    default: return "an index or auto";
  }
}

// Null if there is none.
const char* declaration_fault(const gantry_option& option) {
  if (!option.name || !option.default_text) return "lacks a name or a default";
  if (option.type > GANTRY_OPTION_REAL) return "has a type that this version does not know";
  if (option.type == GANTRY_OPTION_CHOICE && !option.choices) return "has no choices";
  return parse_option(option, option.default_text) ? nullptr : "has an invalid default";
}

}  // namespace

std::string with_place(std::string_view place, std::string_view message) {
  return place.empty() ? std::string(message) : fmt::format("{}: {}", place, message);
}

void fail_at(std::string_view place, std::string_view message) {
  throw Error(GANTRY_ERROR_CONFIG, with_place(place, message));
}

OptionValues::OptionValues(std::vector<OptionValue> values) {
  auto data = std::make_shared<Data>();
  data->values = std::move(values);
  for (const OptionValue& value : data->values) {
    data->abi.push_back({value.name, value.text.c_str(), value.number});
  }
  data_ = std::move(data);
}

OptionSchema::OptionSchema(std::string owner, const gantry_option* const* options,
                           std::uint32_t count)
    : owner_(std::move(owner)) {
  for (std::uint32_t i = 0; i < count; ++i) {
    gantry_option option = options && options[i] ? read_sized(options[i]) : gantry_option{};
    if (const char* fault = declaration_fault(option)) {
      fail_at({}, fmt::format("option {} of {} {}", i, owner_, fault));
    }
    if (!option.help) option.help = "";
    options_.push_back(option);
  }
  auto names = spellings();
  std::ranges::sort(names);
  if (const auto repeated = std::ranges::adjacent_find(names); repeated != names.end()) {
    fail_at({}, fmt::format("{} has two options called '{}'", owner_, *repeated));
  }
  if (std::ranges::count(options_, GANTRY_OPTION_DEVICE, &gantry_option::type) > 1) {
    fail_at({}, fmt::format("{} has more than one device option", owner_));
  }
}

std::vector<std::string> OptionSchema::spellings() const {
  std::vector<std::string> names;
  for (const gantry_option& option : options_) {
    names.emplace_back(option.name);
    if (option.alias) names.emplace_back(option.alias);
  }
  return names;
}

std::size_t OptionSchema::position(const OptionSetting& setting) const {
  for (std::size_t i = 0; i < options_.size(); ++i) {
    const gantry_option& option = options_[i];
    if (setting.name == option.name || (option.alias && setting.name == option.alias)) return i;
  }
  fail_at(setting.place, fmt::format("{} has no option '{:.80}'{}", owner_, setting.name,
                                     support::suggestion(setting.name, spellings())));
}

OptionValue OptionSchema::check(const OptionSetting& setting) const {
  const gantry_option& option = options_[position(setting)];
  Parsed value = parse_option(option, setting.text);
  if (!value) {
    fail_at(setting.place,
            fmt::format("'{:.80}' is not valid for {} of {}: expected {}", setting.text,
                        option.name, owner_, expectation(option, setting.text)));
  }
  value->name = option.name;
  value->place = setting.place;
  return *value;
}

OptionValues OptionSchema::resolve(std::span<const OptionSetting> settings) const {
  std::vector<OptionValue> values;
  values.reserve(options_.size());
  for (const gantry_option& option : options_) {
    values.push_back(check({option.name, option.default_text}));
  }
  for (const OptionSetting& setting : settings) values[position(setting)] = check(setting);
  return OptionValues(std::move(values));
}

}  // namespace gantry::core
