// Declares a backend's or an operation's options, and reads their checked values.
// Every `const char*` in a declaration or a description must live for ever, as literals do.
#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "gantry/plugin/config.h"
#include "gantry/sdk/boundary.hpp"

namespace gantry::sdk {

// As in `Option::boolean("enable_simd", true, "Use vector units").alias("simd")`.
class Option {
 public:
  static Option boolean(const char* name, bool initial, const char* help) {
    return {GANTRY_OPTION_BOOL, name, initial ? "true" : "false", help};
  }
  static Option integer(const char* name, std::int64_t initial, std::int64_t minimum,
                        std::int64_t maximum, const char* help) {
    Option option{GANTRY_OPTION_INTEGER, name, std::to_string(initial), help};
    option.fields_.minimum = minimum;
    option.fields_.maximum = maximum;
    return option;
  }
  // `initial` is written as a user would, such as "0.5".
  static Option real(const char* name, const char* initial, const char* help) {
    return {GANTRY_OPTION_REAL, name, initial, help};
  }
  static Option string(const char* name, std::string initial, const char* help) {
    return {GANTRY_OPTION_STRING, name, std::move(initial), help};
  }
  // The first choice is the default.
  static Option choice(const char* name, std::vector<const char*> choices, const char* help) {
    Option option{GANTRY_OPTION_CHOICE, name, choices.at(0), help};
    option.choices_ = detail::null_terminated(std::move(choices));
    return option;
  }
  // These two default to `auto`.
  static Option index(const char* name, const char* help) {
    return {GANTRY_OPTION_INDEX, name, "auto", help};
  }
  static Option device(const char* name, const char* help) {
    return {GANTRY_OPTION_DEVICE, name, "auto", help};
  }

  Option alias(const char* short_name) && {
    fields_.alias = short_name;
    return std::move(*this);
  }

  // Valid while this object stays where it is.
  const gantry_option* declaration() {
    fields_.default_text = default_text_.c_str();
    fields_.choices = choices_.empty() ? nullptr : choices_.data();
    return &fields_;
  }

 private:
  Option(gantry_option_type type, const char* name, std::string default_text, const char* help)
      : default_text_(std::move(default_text)) {
    fields_.struct_size = sizeof fields_;
    fields_.type = type;
    fields_.name = name;
    fields_.help = help;
  }

  gantry_option fields_{};
  std::string default_text_;
  std::vector<const char*> choices_;
};

// A view, valid during the call that received it.
class Options {
 public:
  explicit Options(gantry_option_values values) : values_(values.values, values.count) {}

  bool boolean(std::string_view name) const { return at(name).number != 0; }
  std::int64_t integer(std::string_view name) const { return at(name).number; }
  double real(std::string_view name) const { return std::bit_cast<double>(at(name).number); }
  std::string_view text(std::string_view name) const { return at(name).text; }
  // A choice's position, as an integer or as an enumeration in the same order.
  template <typename Enum>
  Enum choice(std::string_view name) const {
    return static_cast<Enum>(at(name).number);
  }
  // Nothing for `auto`.
  std::optional<std::uint32_t> index(std::string_view name) const {
    const std::int64_t number = at(name).number;
    if (number == GANTRY_AUTO) return std::nullopt;
    return static_cast<std::uint32_t>(number);
  }

 private:
  const gantry_option_value& at(std::string_view name) const {
    for (const gantry_option_value& value : values_) {
      if (name == value.name) return value;
    }
    throw Error(GANTRY_ERROR_NOT_FOUND,
                "the plugin declared no option '" + std::string(name) + "'");
  }

  std::span<const gantry_option_value> values_;
};

namespace detail {

inline std::vector<const gantry_option*> declarations(std::vector<Option>& options) {
  std::vector<const gantry_option*> pointers;
  pointers.reserve(options.size());
  for (Option& option : options) pointers.push_back(option.declaration());
  return pointers;
}

}  // namespace detail
}  // namespace gantry::sdk
