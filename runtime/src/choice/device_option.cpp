#include "choice/device_option.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "config/environment.hpp"

namespace gantry::core {
namespace {

std::optional<std::size_t> device_option_position(const Backend& backend) {
  const std::vector<gantry_option>& options = backend.schema.options();
  const auto found = std::ranges::find(options, GANTRY_OPTION_DEVICE, &gantry_option::type);
  if (found == options.end()) return std::nullopt;
  return found - options.begin();
}

// Empty for a device that has none.
std::string uuid_setting(const DeviceInfo& device) {
  const std::string uuid = uuid_text(device->uuid);
  return uuid.empty() ? uuid : std::string(kUuidPrefix) + uuid;
}

// A software driver is often installed beside real GPUs, and no rank should be left with it.
DeviceInfo device_of_local_rank(std::vector<DeviceInfo> devices) {
  const auto is_software = [](const DeviceInfo& device) { return device->is_software; };
  if (!std::ranges::all_of(devices, is_software)) std::erase_if(devices, is_software);
  return devices[local_rank() % devices.size()];
}

[[noreturn]] void fail_no_such_device(const Backend& backend, const OptionValue& option,
                                      const std::vector<DeviceInfo>& devices) {
  std::string message =
      fmt::format("{} is {}, but backend '{}' has no such device. It has:", option.name,
                  option.text, backend.name);
  for (const DeviceInfo& device : devices) {
    const std::string uuid = uuid_setting(device);
    message +=
        fmt::format("\n  {}: {}{}{}", device->id, device->name, uuid.empty() ? "" : ", ", uuid);
  }
  fail_at(option.place, message);
}

}  // namespace

OptionValues with_device(const Backend& backend, const OptionValues& options,
                         std::optional<std::uint32_t> id) {
  const auto position = device_option_position(backend);
  if (!position) return options;
  std::vector<OptionValue> values = options.all();
  OptionValue& value = values[*position];
  value = backend.schema.check({value.name, id ? std::to_string(*id) : "auto"});
  return OptionValues(std::move(values));
}

std::vector<DeviceInfo> selected_devices(const Backend& backend, const OptionValues& options,
                                         std::vector<DeviceInfo> devices) {
  const auto position = device_option_position(backend);
  if (!position || options.all()[*position].text == "auto") {
    std::ranges::stable_sort(devices, std::greater{},
                             [](const DeviceInfo& device) { return device->rank; });
    return devices;
  }
  const OptionValue& option = options.all()[*position];
  if (option.text == kLocalRank) return {device_of_local_rank(std::move(devices))};
  for (const DeviceInfo& device : devices) {
    if (option.number == device->id || option.text == uuid_setting(device)) return {device};
  }
  fail_no_such_device(backend, option, devices);
}

}  // namespace gantry::core
