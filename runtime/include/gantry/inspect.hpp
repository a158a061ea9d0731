// The lists that Runtime returns, as values; see gantry/c/inspect.h.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/c/inspect.h"
#include "gantry/c_strings.hpp"
#include "gantry/device_info.hpp"
#include "gantry/handle.hpp"
#include "gantry/names.hpp"

namespace gantry {

inline constexpr auto kPluginStatusNames = std::to_array<Named<gantry_plugin_status>>({
    {GANTRY_PLUGIN_LOADED, "loaded"},
    {GANTRY_PLUGIN_HIDDEN, "hidden"},
    {GANTRY_PLUGIN_FAILED, "failed"},
});
constexpr std::string_view name_of(gantry_plugin_status status) {
  return name_in(kPluginStatusNames, status);
}

struct PluginReport {
  gantry_plugin_status status;
  std::string path;
  std::string name;
  std::string version;
  std::string reason;
  std::vector<std::string> hides;
};

struct BackendReport {
  std::string name;
  std::string plugin;
  std::string help;
  std::int32_t priority;
  std::vector<std::string> aliases;
  std::vector<gantry_option> options;
  bool is_requested;
};

struct OperationReport {
  std::string name;
  std::string plugin;
  std::string help;
  std::string backend;  // Empty: every backend.
  std::int32_t priority;
  std::vector<std::string> operands;
  std::vector<gantry_option> options;
  std::string version;
  std::uint32_t output_count;
};

struct Verdict {
  bool is_chosen;
  std::string backend;
  std::optional<DeviceInfo> device;  // None if the verdict is on the whole backend.
  std::string reason;
};

struct ChoiceReport {
  std::optional<Verdict> chosen;
  std::vector<Verdict> passed_over;
};

namespace detail {

inline std::vector<gantry_option> options_in(const gantry_option* const* list) {
  std::vector<gantry_option> options;
  for (; *list != nullptr; ++list) options.push_back(**list);
  return options;
}

inline std::string owned(const char* text) { return text; }
inline DeviceInfo owned(const gantry_device_info* device) { return DeviceInfo(*device); }
inline PluginReport owned(const gantry_plugin_report* plugin) {
  return {plugin->status,  plugin->path,   plugin->name,
          plugin->version, plugin->reason, read_names(plugin->hides)};
}
inline BackendReport owned(const gantry_backend_report* backend) {
  return {backend->name,
          backend->plugin,
          backend->help,
          backend->priority,
          read_names(backend->aliases),
          options_in(backend->options),
          backend->is_requested};
}
inline OperationReport owned(const gantry_operation_report* operation) {
  return {operation->name,
          operation->plugin,
          operation->help,
          operation->backend,
          operation->priority,
          read_names(operation->operands),
          options_in(operation->options),
          operation->version,
          operation->output_count};
}
inline Verdict owned(const gantry_verdict* verdict) {
  Verdict copy{verdict->is_chosen, verdict->backend, std::nullopt, verdict->reason};
  if (verdict->device != nullptr) copy.device.emplace(*verdict->device);
  return copy;
}

// Calls a C function whose last parameters are a visitor and its context.
template <typename Value, typename Function, typename... Inputs>
std::vector<Value> list_of(Function function, Inputs... inputs) {
  std::vector<Value> values;
  const auto visit = [](void* list, const auto* entry) -> void {
    static_cast<std::vector<Value>*>(list)->push_back(owned(entry));
  };
  check(function(inputs..., visit, &values));
  return values;
}

}  // namespace detail
}  // namespace gantry
