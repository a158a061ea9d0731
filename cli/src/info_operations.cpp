#include "info_operations.hpp"

#include <fmt/format.h>

namespace gantry::cli {
namespace {

Json version_json(const VersionInfo& version) {
  return {{"name", version.name},
          {"plugin", version.plugin},
          {"status", name_of(version.status)},
          {"reason", text_or_null(version.reason)}};
}

void print_option(const gantry_option& option) {
  const std::vector<std::string> choices = detail::read_names(option.choices);
  fmt::print("    {}: {}. {}{}\n", option.name,
             *option.default_text ? option.default_text : "unset", option.help,
             choices.empty() ? "" : fmt::format(" ({})", fmt::join(choices, ", ")));
}

}  // namespace

Json options_json(const std::vector<gantry_option>& options) {
  Json list = Json::array();
  for (const gantry_option& option : options) {
    Json entry{{"name", option.name}, {"default", option.default_text}, {"help", option.help}};
    if (option.choices != nullptr) entry["choices"] = detail::read_names(option.choices);
    list.push_back(entry);
  }
  return list;
}

Json operation_json(const OperationInfo& operation) {
  Json versions = Json::array();
  Json served_by;
  for (const VersionInfo& version : operation.versions) {
    versions.push_back(version_json(version));
    if (version.status == GANTRY_VERSION_SERVES) served_by = version.name;
  }
  return {{"name", operation.name},
          {"help", operation.help},
          {"operands", operation.operands},
          {"output_count", operation.output_count},
          {"options", options_json(operation.options)},
          {"served_by", served_by},
          {"versions", versions}};
}

void print_operation(const OperationInfo& operation) {
  fmt::print("  {}({}): {}\n", operation.name, fmt::join(operation.operands, ", "), operation.help);
  for (const gantry_option& option : operation.options) print_option(option);
  for (const auto& [status, name, plugin, reason] : operation.versions) {
    fmt::print("    version {}: {}{}{}\n", name, name_of(status), reason.empty() ? "" : ": ",
               reason);
  }
}

}  // namespace gantry::cli
