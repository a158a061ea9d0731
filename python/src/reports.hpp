// What Gantry reports, as the dataclasses of gantry/_reports.py.
#pragma once

#include "convert.hpp"
#include "gantry/c/device.h"
#include "gantry/compile.hpp"
#include "gantry/inspect.hpp"
#include "gantry/operation.hpp"

namespace gantry::python {

inline constexpr auto kOptionTypeNames = std::to_array<Named<gantry_option_type>>({
    {GANTRY_OPTION_BOOL, "bool"},
    {GANTRY_OPTION_INTEGER, "integer"},
    {GANTRY_OPTION_REAL, "real"},
    {GANTRY_OPTION_STRING, "string"},
    {GANTRY_OPTION_CHOICE, "choice"},
    {GANTRY_OPTION_INDEX, "index"},
    {GANTRY_OPTION_DEVICE, "device"},
});

// Makes the dataclass `type` of its fields, in their order.
template <typename... Fields>
nb::object report(const char* type, Fields&&... fields) {
  return nb::module_::import_("gantry._reports").attr(type)(std::forward<Fields>(fields)...);
}

nb::object to_report(const gantry_device_info& device);
nb::object to_report(const DeviceInfo& device);
nb::object to_report(const gantry_option& option);
nb::object to_report(const gantry_kernel_info* kernel, std::size_t most_parameters = SIZE_MAX);
nb::object to_report(const PluginReport& plugin);
nb::object to_report(const BackendReport& backend);
nb::object to_report(const OperationReport& operation);
nb::object to_report(const OperationInfo& operation);
nb::object to_report(const VersionInfo& version);
nb::object to_report(const Verdict& verdict);
nb::object to_report(const Compiled& compiled);
nb::object to_features(std::uint64_t features);

// Of a graph or a job.
template <typename Summary>
As<"gantry.Summary"> summary_report(const Summary& summary) {
  return report("Summary", summary.command_count, summary.temporary_bytes,
                to_str(summary.explanation));
}

template <typename List>
nb::object to_reports(const List& values) {
  nb::list reports;
  for (const auto& value : values) reports.append(to_report(value));
  return reports;
}

}  // namespace gantry::python
