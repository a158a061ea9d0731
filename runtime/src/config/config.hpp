// What a deployment asks for. A Config keeps each source's settings apart, so that precedence holds
// key by key in whatever order the sources arrive.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/c/device_info.h"
#include "journal/log.hpp"
#include "registry/options.hpp"

namespace gantry::core {

inline constexpr std::string_view kAutoBackend = "auto";
inline constexpr std::uint64_t kMaxStepSize = std::uint64_t{1} << 30;

// A number of bytes, or a share of a device's memory.
struct MemoryLimit {
  std::uint64_t bytes = 0;
  std::optional<double> percent;

  std::uint64_t of(std::uint64_t total_memory) const;
};

struct MemorySettings {
  std::uint64_t step_size = 1024;  // From 1 to kMaxStepSize.
  MemoryLimit cache_limit{.percent = 25};
};

struct BackendSection {
  std::string backend;  // Lower case; perhaps an alias, or not installed.
  std::string place;
  std::vector<OptionSetting> options;
};

// What one source sets. Paths are absolute.
struct Settings {
  std::optional<std::vector<std::string>> backend;  // In order of preference; empty means `auto`.
  std::optional<gantry_device_kind> required_kind;
  std::optional<std::uint64_t> required_features;
  std::optional<std::uint64_t> required_memory;
  std::optional<std::vector<std::string>> plugin_dirs;
  std::vector<BackendSection> sections;  // Of two values for one option, the later wins.
  std::optional<std::uint64_t> step_size;
  std::optional<MemoryLimit> cache_limit;
  std::optional<bool> cache_enabled;
  std::optional<std::string> cache_dir;
  std::optional<std::uint64_t> cache_max_size;
  std::map<std::string, OptionSetting, std::less<>> ops;  // The text names a version.
  std::optional<std::string> trace_file;                  // Empty means none.
  std::optional<std::uint64_t> trace_max_size;
  std::optional<bool> checked;
  std::optional<bool> use_environment;

  // Takes every key that `stronger` sets.
  void override_with(const Settings& stronger);
  bool empty() const;

  MemorySettings memory() const;
  std::vector<std::string> plugin_folders() const;
};

// Options are checked once the plugins are known; see Setup.
struct Config {
  std::optional<Settings> file;  // Where there is none, GANTRY_CONFIG names it.
  Settings calls;                // From API calls, and so from --backend.
  Log log;

  // `calls` over `file`.
  Settings own_settings() const;
  // `calls` over GANTRY_BACKEND over the file, unless `use_environment` is off.
  Settings effective_settings() const;
};

}  // namespace gantry::core
