#include "choice/device_list.hpp"

#include "choice/device_option.hpp"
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

std::vector<DeviceInfo> list_devices(const Backend& backend, const OptionValues& options) {
  std::vector<DeviceInfo> devices;
  const gantry_device_sink sink{&devices, add_listed_device};
  const OptionValues any_device = with_device(backend, options, std::nullopt);
  call_factory(backend.factory.list, backend.factory.self, any_device.abi(), &sink);
  return devices;
}

}  // namespace gantry::core
