#include "operation/listing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "registry/call.hpp"

namespace gantry::core {
namespace {

// Empty if it is available.
std::string why_unavailable(const Operation& version, const Setup& setup, std::string_view backend,
                            const gantry_device_info& device) {
  const gantry_operation_factory& factory = version.factory;
  if (!version.suits(backend)) return fmt::format("it is for backend '{}'", factory.backend);
  const auto& pins = setup.settings().ops;
  if (const auto pin = pins.find(factory.name);
      pin != pins.end() && !version.is_called(pin->second.text)) {
    return fmt::format("the config's ops asks for '{}'", pin->second.text);
  }
  try {
    if (factory.probe != nullptr) call_plugin(factory.probe, factory.self, &device);
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

}  // namespace

std::map<std::string_view, std::vector<VersionStanding>> rank_versions(
    const Setup& setup, std::string_view backend, const gantry_device_info& device) {
  std::map<std::string_view, std::vector<VersionStanding>> operations;
  for (const Operation& version : setup.registry().operations()) {
    std::vector<VersionStanding>& earlier = operations[version.factory.name];
    const bool is_served =
        std::ranges::count(earlier, GANTRY_VERSION_SERVES, &VersionStanding::status) > 0;
    VersionStanding standing{&version, is_served ? GANTRY_VERSION_STANDS_BY : GANTRY_VERSION_SERVES,
                             why_unavailable(version, setup, backend, device)};
    if (!standing.reason.empty()) standing.status = GANTRY_VERSION_UNAVAILABLE;
    earlier.push_back(std::move(standing));
  }
  return operations;
}

}  // namespace gantry::core
