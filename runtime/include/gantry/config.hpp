// A config; see gantry/c/config.h.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <ostream>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "gantry/c/config.h"
#include "gantry/c_strings.hpp"
#include "gantry/handle.hpp"
#include "gantry/log.hpp"

namespace gantry {

// A value: changing a copy leaves the original as it was.
class Config {
 public:
  Config() : Config(made_by(gantry_config_create)) {}
  Config(const Config& other) : Config(made_by(gantry_config_copy, other.handle())) {}
  Config(Config&&) noexcept = default;
  Config& operator=(Config other) noexcept {
    config_.swap(other.config_);
    return *this;
  }

  static Config from_file(const std::string& path) {
    return made_by(gantry_config_from_file, path.c_str());
  }
  static Config from_yaml(const std::string& text) {
    return made_by(gantry_config_from_yaml, text.c_str());
  }
  static Config from_string(const std::string& text) {
    return made_by(gantry_config_from_string, text.c_str());
  }
  static Config for_backend(const std::string& backend) {
    return made_by(gantry_config_for_backend, backend.c_str());
  }
  // Takes over a config that the caller would have destroyed.
  static Config take(gantry_config* config) noexcept { return Config(config); }

  Config& set_backend(const std::string& text) {
    return change(gantry_config_set_backend, text.c_str());
  }
  Config& set_yaml(const std::string& text) { return change(gantry_config_set_yaml, text.c_str()); }
  Config& set_plugin_dirs(const std::vector<std::string>& folders) {
    const auto pointers = detail::c_strings(folders);
    return change(gantry_config_set_plugin_dirs, pointers.data(), pointers.size());
  }
  Config& set_use_environment(bool use) { return change(gantry_config_set_use_environment, use); }
  Config& set_trace(const std::string& path) {
    return change(gantry_config_set_trace, path.c_str());
  }
  // Calls `receiver` with each message of `level` or above; see gantry_logger. It must not throw.
  template <std::invocable<gantry_log_level, std::string_view> Receiver>
  Config& set_log(gantry_log_level level, Receiver receiver) {
    auto kept = std::make_unique<Receiver>(std::move(receiver));
    const auto write = [](void* self, gantry_log_level of_message, const char* message) noexcept {
      (*static_cast<Receiver*>(self))(of_message, std::string_view(message));
    };
    const auto release = [](void* self) noexcept { delete static_cast<Receiver*>(self); };
    const gantry_logger logger{sizeof logger, level, write, kept.get()};
    change(gantry_config_set_log, &logger, gantry_release{release, kept.get()});
    std::ignore = kept.release();
    return *this;
  }

  Config& set(const std::string& backend, const std::string& option, const std::string& value) {
    return change(gantry_config_set_option, backend.c_str(), option.c_str(), value.c_str());
  }
  template <std::integral T>
  Config& set(const std::string& backend, const std::string& option, T value) {
    if constexpr (std::same_as<T, bool>) {
      return set(backend, option, value ? "true" : "false");
    } else {
      return set(backend, option, std::to_string(value));
    }
  }

  std::string get_text(const std::string& backend, const std::string& option) const {
    return detail::text_of(gantry_config_get_text, handle(), backend.c_str(), option.c_str());
  }
  std::int64_t get_integer(const std::string& backend, const std::string& option) const {
    return detail::result_of<std::int64_t>(gantry_config_get_number, handle(), backend.c_str(),
                                           option.c_str());
  }
  bool get_bool(const std::string& backend, const std::string& option) const {
    return get_integer(backend, option) != 0;
  }

  void validate() const { check(gantry_config_validate(handle())); }
  std::string to_yaml() const { return detail::text_of(gantry_config_to_yaml, handle()); }
  std::string to_string() const { return detail::text_of(gantry_config_to_string, handle()); }

  bool operator==(const Config& other) const { return to_yaml() == other.to_yaml(); }
  friend std::ostream& operator<<(std::ostream& out, const Config& config) {
    return out << config.to_string();
  }

  const gantry_config* handle() const noexcept { return config_.get(); }

 private:
  explicit Config(gantry_config* config) noexcept : config_(config, gantry_config_destroy) {}

  template <typename Function, typename... Inputs>
  static Config made_by(Function function, Inputs... inputs) {
    return Config(detail::result_of<gantry_config*>(function, inputs...));
  }
  template <typename Function, typename... Inputs>
  Config& change(Function function, Inputs... inputs) {
    check(function(config_.get(), inputs...));
    return *this;
  }

  std::unique_ptr<gantry_config, void (*)(gantry_config*)> config_;
};

}  // namespace gantry
