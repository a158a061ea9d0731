// The operations of a device, as values; see gantry/c/operation.h.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/c/operation.h"
#include "gantry/device.hpp"
#include "gantry/inspect.hpp"

namespace gantry {

inline constexpr auto kVersionStatusNames = std::to_array<Named<gantry_version_status>>({
    {GANTRY_VERSION_SERVES, "serves"},
    {GANTRY_VERSION_STANDS_BY, "stands by"},
    {GANTRY_VERSION_UNAVAILABLE, "unavailable"},
});
constexpr std::string_view name_of(gantry_version_status status) {
  return name_in(kVersionStatusNames, status);
}

struct VersionInfo {
  gantry_version_status status;
  std::string name;
  std::string plugin;
  std::string reason;
};

struct OperationInfo {
  std::string name;
  std::string help;
  std::vector<std::string> operands;
  std::uint32_t output_count;
  std::vector<gantry_option> options;
  std::vector<VersionInfo> versions;
};

inline std::vector<OperationInfo> list_operations(const Device& device) {
  std::vector<OperationInfo> operations;
  const auto visit = [](void* list, const gantry_operation_info* info) {
    OperationInfo& copy = static_cast<std::vector<OperationInfo>*>(list)->emplace_back(
        OperationInfo{info->name,
                      info->help,
                      detail::read_names(info->operands),
                      info->output_count,
                      detail::options_in(info->options),
                      {}});
    for (const auto* const* version = info->versions; *version != nullptr; ++version) {
      copy.versions.push_back(
          {(*version)->status, (*version)->name, (*version)->plugin, (*version)->reason});
    }
  };
  check(gantry_device_operations(device.handle(), visit, &operations));
  return operations;
}

inline std::string serving_version(const Device& device, const std::string& operation,
                                   const std::vector<Array>& operands,
                                   const OperationOptions& options = {}) {
  const char* version = nullptr;
  const auto ask = [&](auto... request) {
    return gantry_device_serving_version(request..., &version);
  };
  check(detail::run_operation(ask, device.handle(), operation, operands, options));
  return version;
}

}  // namespace gantry
