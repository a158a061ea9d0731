#include "choice/device_list.hpp"

#include "choice/device_option.hpp"
#include "device/process.hpp"
#include "registry/call.hpp"
#include "registry/sized.hpp"

namespace gantry::core {

namespace {

void add_listed_device(void* list, const gantry_device_info* written) noexcept {
  gantry_device_info info = read_sized(written);
  if (!info.name) info.name = "unnamed device";
  static_cast<std::vector<DeviceInfo>*>(list)->emplace_back(info);
}

}  // namespace

gantry_device_sink sink_into(std::vector<DeviceInfo>& devices) {
  return {&devices, add_listed_device};
}

std::vector<DeviceInfo> list_devices(const Backend& backend, const OptionValues& options) {
  process::check_not_inherited(backend);
  std::vector<DeviceInfo> devices;
  const gantry_device_sink sink = sink_into(devices);
  const OptionValues any_device = with_device(backend, options, std::nullopt);
  call_plugin(backend.factory.list, backend.factory.self, any_device.abi(), &sink);
  process::note_started(backend);
  return devices;
}

}  // namespace gantry::core
