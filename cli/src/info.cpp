// gantry info: plugins, devices, and the choice among them.
#include <fmt/format.h>

#include "commands.hpp"
#include "gantry/support/text.hpp"
#include "info_operations.hpp"
#include "report.hpp"

namespace gantry::cli {
namespace {

struct BackendSurvey {
  BackendReport backend;
  std::vector<DeviceInfo> devices;
  std::string error;
};

struct Survey {
  std::vector<PluginReport> plugins;
  std::vector<BackendSurvey> backends;
  std::optional<std::vector<OperationInfo>> operations;
  std::vector<std::string> notes;
  ChoiceReport choice;
  std::string failure;  // Why nothing is chosen, or why its operations cannot be listed.
};

BackendSurvey survey_backend(const Runtime& runtime, const BackendReport& backend) {
  BackendSurvey survey{backend};
  try {
    // A driver that the config leaves out may be one that crashes when it is touched.
    if (backend.is_requested) survey.devices = runtime.list_devices(backend.name);
  } catch (const Error& error) {
    survey.error = error.what();
  }
  return survey;
}

Survey make_survey(const Runtime& runtime, const InfoRequest& request) {
  Survey survey{.plugins = runtime.plugins(), .notes = runtime.notes()};
  for (const BackendReport& backend : runtime.backends()) {
    survey.backends.push_back(survey_backend(runtime, backend));
  }
  if (request.lists_operations) survey.operations.emplace();
  try {
    survey.choice = runtime.choose();
    if (!survey.choice.chosen) runtime.device();  // Throws, with every reason.
    if (survey.operations) survey.operations = list_operations(runtime.device());
  } catch (const Error& error) {
    survey.failure = error.what();
  }
  return survey;
}

Json device_json(const gantry_device_info& device) {
  const auto optional_text = [](const char* text) { return text_or_null(text ? text : ""); };
  return {{"id", device.id},
          {"name", device.name},
          {"uuid", text_or_null(uuid_text(device.uuid))},
          {"vendor", optional_text(device.vendor)},
          {"kind", name_of(device.kind)},
          {"platform", name_of(device.platform)},
          {"is_software", device.is_software},
          {"driver_version", optional_text(device.driver_version)},
          {"toolkit_version", optional_text(device.toolkit_version)},
          {"compute_capability", {device.compute_major, device.compute_minor}},
          {"compute_units", device.compute_units},
          {"max_group_size", device.max_group_size},
          {"local_memory", device.local_memory},
          {"total_memory", device.total_memory},
          {"free_memory",
           device.free_memory == GANTRY_UNKNOWN_SIZE ? Json() : Json(device.free_memory)},
          {"features", feature_names(device.features)},
          {"no_compiler_reason", optional_text(device.no_compiler_reason)},
          {"unusable_reason", optional_text(device.unusable_reason)}};
}

Json backend_json(const BackendSurvey& survey) {
  Json devices = Json::array();
  for (const DeviceInfo& device : survey.devices) devices.push_back(device_json(*device));
  return {{"name", survey.backend.name},
          {"plugin", survey.backend.plugin},
          {"options", options_json(survey.backend.options)},
          {"probed", survey.backend.is_requested},
          {"error", text_or_null(survey.error)},
          {"devices", devices}};
}

Json plugin_json(const PluginReport& plugin) {
  return {{"name", text_or_null(plugin.name)},
          {"version", text_or_null(plugin.version)},
          {"path", plugin.path},
          {"status", name_of(plugin.status)},
          {"reason", text_or_null(plugin.reason)},
          {"hides", plugin.hides}};
}

template <typename Item>
Json list_json(const std::vector<Item>& items, Json (*convert)(const Item&)) {
  Json list = Json::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

Json survey_json(const Survey& survey) {
  Json json{{"version", GANTRY_VERSION},
            {"plugins", list_json(survey.plugins, plugin_json)},
            {"backends", list_json(survey.backends, backend_json)},
            {"chosen", survey.choice.chosen ? verdict_json(*survey.choice.chosen) : Json()},
            {"passed_over", passed_over_json(survey.choice)},
            {"error", text_or_null(survey.failure)},
            {"notes", survey.notes}};
  if (survey.operations) json["operations"] = list_json(*survey.operations, operation_json);
  return json;
}

void print_plugin(const PluginReport& plugin) {
  if (plugin.status != GANTRY_PLUGIN_LOADED) {
    fmt::print("  {}\n    {}: {}\n", plugin.path, name_of(plugin.status), plugin.reason);
    return;
  }
  fmt::print("  {:<8} {:<7} {}\n", plugin.name, plugin.version, plugin.path);
  for (const std::string& hidden : plugin.hides) fmt::print("    hides {}\n", hidden);
}

void print_device(std::string_view backend, const gantry_device_info& device) {
  fmt::print("  {} device {}: {}\n", backend, device.id, device.name);
  fmt::print("    {}{}, {} compute units, {} of memory, {} local\n", name_of(device.kind),
             device.is_software ? " (software driver)" : "", device.compute_units,
             support::readable_byte_size(device.total_memory),
             support::readable_byte_size(device.local_memory));
  fmt::print("    features: {}\n", fmt::join(feature_names(device.features), ", "));
  if (device.driver_version) fmt::print("    driver: {}\n", device.driver_version);
  if (device.toolkit_version) fmt::print("    toolkit: {}\n", device.toolkit_version);
  if (const std::string uuid = uuid_text(device.uuid); !uuid.empty())
    fmt::print("    uuid: {}\n", uuid);
  if (device.no_compiler_reason) fmt::print("    bundles only: {}\n", device.no_compiler_reason);
  if (device.unusable_reason) fmt::print("    unusable: {}\n", device.unusable_reason);
}

void print_backend(const BackendSurvey& survey) {
  const std::string& name = survey.backend.name;
  if (!survey.backend.is_requested) {
    fmt::print("  {}: not probed, as the config does not name it\n", name);
  } else if (survey.devices.empty()) {
    fmt::print("  {}: {}\n", name, survey.error.empty() ? "no devices" : survey.error);
  }
  for (const DeviceInfo& device : survey.devices) print_device(name, *device);
}

std::string subject_of(const Verdict& verdict) {
  if (!verdict.device) return verdict.backend;
  return fmt::format("{} device {} ({})", verdict.backend, (*verdict.device)->id,
                     (*verdict.device)->name);
}

void print_passed_over(const Verdict& verdict) {
  fmt::print("  {}: {}\n", subject_of(verdict), verdict.reason);
}

void print_note(const std::string& note) { fmt::print("  {}\n", note); }

template <typename Item>
void print_section(std::string_view title, const std::vector<Item>& items,
                   void (*print)(const Item&)) {
  fmt::print("\n{}:{}\n", title, items.empty() ? " none" : "");
  for (const Item& item : items) print(item);
}

void print_survey(const Survey& survey) {
  fmt::print("Gantry {}\n", GANTRY_VERSION);
  print_section("Plugins", survey.plugins, print_plugin);
  print_section("Devices", survey.backends, print_backend);
  if (survey.operations) print_section("Operations", *survey.operations, print_operation);
  if (!survey.notes.empty()) print_section("Notes", survey.notes, print_note);
  fmt::print("\nChosen: {}\n",
             survey.choice.chosen ? subject_of(*survey.choice.chosen) : "nothing");
  if (!survey.choice.passed_over.empty()) {
    print_section("Passed over", survey.choice.passed_over, print_passed_over);
  }
}

}  // namespace

int show_info(const Runtime& runtime, const InfoRequest& request) {
  const Survey survey = make_survey(runtime, request);
  if (request.as_json) {
    print_json(survey_json(survey));
  } else {
    print_survey(survey);
  }
  if (survey.failure.empty()) return kExitDone;
  std::fflush(stdout);
  throw Error(GANTRY_ERROR_UNAVAILABLE, survey.failure);
}

}  // namespace gantry::cli
