#include "reports.hpp"

namespace gantry::python {
namespace {

nb::object triple(const std::uint32_t (&sizes)[3]) {
  return to_tuple({sizes[0], sizes[1], sizes[2]});
}

nb::object or_none(bool is_known, nb::object value) {
  return is_known ? std::move(value) : nb::none();
}

nb::object text_or_none(const std::string& text) { return or_none(!text.empty(), to_str(text)); }

nb::object parameter_report(const gantry_parameter& parameter) {
  const bool has_dtype = parameter.dtype != GANTRY_DTYPE_NONE;
  return report("Parameter", to_str(parameter.name), to_str(parameter.type_name),
                enum_member("Role", name_of(role_of(parameter))),
                enum_member("AddressSpace", name_in(kAddressSpaceNames, parameter.kind)),
                has_dtype ? enum_member("DType", name_of(parameter.dtype)) : nb::none(),
                parameter.vector_width, parameter.size, parameter.alignment,
                (parameter.access & GANTRY_ACCESS_READ) != 0,
                (parameter.access & GANTRY_ACCESS_WRITE) != 0);
}

}  // namespace

nb::object to_features(std::uint64_t features) {
  nb::list members;
  for (const std::string& name : feature_names(features))
    members.append(enum_member("Feature", name));
  return nb::frozenset(members);
}

nb::object to_report(const gantry_device_info& device) {
  return report("DeviceInfo", device.id, to_str_or_none(device.name), to_str_or_none(device.vendor),
                enum_member("DeviceKind", name_of(device.kind)),
                enum_member("Platform", name_of(device.platform)),
                text_or_none(uuid_text(device.uuid)), to_str_or_none(device.driver_version),
                to_str_or_none(device.toolkit_version), device.is_software, device.rank,
                to_tuple({device.compute_major, device.compute_minor}), device.compute_units,
                device.preferred_group_size, device.max_group_size, triple(device.max_group_extent),
                to_features(device.features), device.local_memory, device.total_memory,
                or_none(device.free_memory != GANTRY_UNKNOWN_SIZE, nb::int_(device.free_memory)),
                device.max_allocation, to_str_or_none(device.unusable_reason),
                to_str_or_none(device.no_compiler_reason), device.vector_bytes);
}

nb::object to_report(const DeviceInfo& device) { return to_report(*device); }

nb::object to_report(const gantry_option& option) {
  return report("Option", to_str(option.name),
                enum_member("OptionType", name_in(kOptionTypeNames, option.type)),
                to_str(option.default_text), to_str(option.help), to_str_or_none(option.alias),
                option.minimum, option.maximum, to_list(detail::read_names(option.choices)));
}

nb::object to_report(const gantry_kernel_info* kernel, std::size_t most_parameters) {
  nb::list parameters;
  for (std::size_t i = 0; i < std::min<std::size_t>(kernel->parameter_count, most_parameters);
       ++i) {
    parameters.append(parameter_report(*kernel->parameters[i]));
  }
  std::uint64_t features = 0;
  for (const gantry_requirement& needed :
       std::span(kernel->requirements, kernel->requirement_count)) {
    features |= needed.feature;
  }
  return report("KernelInfo", to_str(kernel->name), parameters, to_features(features),
                or_none(kernel->required_local_size[0] != 0, triple(kernel->required_local_size)),
                kernel->local_memory, kernel->uses_groups, to_str_or_none(kernel->location.file),
                kernel->location.line);
}

nb::object to_report(const PluginReport& plugin) {
  return report("PluginInfo", to_str(plugin.name), to_str(plugin.version), to_str(plugin.path),
                enum_member("PluginStatus", name_of(plugin.status)), text_or_none(plugin.reason),
                to_list(plugin.hides));
}

nb::object to_report(const BackendReport& backend) {
  return report("BackendInfo", to_str(backend.name), to_str(backend.plugin), to_str(backend.help),
                backend.priority, to_list(backend.aliases), to_reports(backend.options),
                backend.is_requested);
}

nb::object to_report(const OperationReport& operation) {
  return report("OperationVersion", to_str(operation.name), to_str(operation.version),
                to_str(operation.plugin), to_str(operation.help), text_or_none(operation.backend),
                operation.priority, to_list(operation.operands), operation.output_count,
                to_reports(operation.options));
}

nb::object to_report(const OperationInfo& operation) {
  return report("OperationInfo", to_str(operation.name), to_str(operation.help),
                to_list(operation.operands), operation.output_count, to_reports(operation.options),
                to_reports(operation.versions));
}

nb::object to_report(const VersionInfo& version) {
  return report("VersionInfo", to_str(version.name), to_str(version.plugin),
                enum_member("VersionStatus", name_of(version.status)),
                text_or_none(version.reason));
}

nb::object to_report(const Verdict& verdict) {
  return report("Verdict", to_str(verdict.backend),
                verdict.device ? to_report(*verdict.device) : nb::none(),
                text_or_none(verdict.reason));
}

nb::object to_report(const Compiled& compiled) {
  return report("Compiled", nb::bytes(compiled.bytes.data(), compiled.bytes.size()),
                to_str(compiled.warnings), to_list(compiled.included_files));
}

}  // namespace gantry::python
