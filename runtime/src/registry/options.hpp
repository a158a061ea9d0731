// Checks the options of a backend or an operation against the schema that its plugin declared.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/plugin/config.h"

namespace gantry::core {

// Two spellings of a device option. Their number is GANTRY_AUTO until the device is chosen.
inline constexpr std::string_view kUuidPrefix = "uuid:";
inline constexpr std::string_view kLocalRank = "local_rank";

// What a user wrote.
struct OptionSetting {
  std::string name;  // Or its alias.
  std::string text;
  std::string place = {};  // For messages; may be empty.
};

struct OptionValue {
  const char* name = nullptr;
  std::string text;  // In its canonical spelling.
  std::int64_t number = 0;
  std::string place = {};
  bool operator==(const OptionValue& other) const { return text == other.text; }
};

// A checked value for every option of a schema. Immutable, and cheap to copy.
class OptionValues {
 public:
  explicit OptionValues(std::vector<OptionValue> values = {});

  const std::vector<OptionValue>& all() const { return data_->values; }
  // Valid while any copy of this object lives.
  gantry_option_values abi() const { return {data_->abi.data(), data_->abi.size()}; }
  bool operator==(const OptionValues& other) const { return all() == other.all(); }

 private:
  struct Data {
    std::vector<OptionValue> values;
    std::vector<gantry_option_value> abi;
  };
  std::shared_ptr<const Data> data_;
};

// Every failure is GANTRY_ERROR_CONFIG.
class OptionSchema {
 public:
  OptionSchema() = default;
  // Throws if the declarations are malformed. `owner` is for messages: "backend 'name'".
  OptionSchema(std::string owner, const gantry_option* const* options, std::uint32_t count);

  const std::vector<gantry_option>& options() const { return options_; }
  // The position of the option with the setting's name or alias.
  std::size_t position(const OptionSetting& setting) const;
  OptionValue check(const OptionSetting& setting) const;
  // The defaults, changed by `settings`. Of two for one option, the later wins.
  OptionValues resolve(std::span<const OptionSetting> settings = {}) const;

 private:
  std::vector<std::string> spellings() const;

  std::string owner_;
  std::vector<gantry_option> options_;
};

// The message, after `place` unless that is empty.
std::string with_place(std::string_view place, std::string_view message);
// Throws the same as GANTRY_ERROR_CONFIG.
[[noreturn]] void fail_at(std::string_view place, std::string_view message);

}  // namespace gantry::core
