// Asks a backend what devices it has.
#pragma once

#include <memory>
#include <vector>

#include "gantry/c/device_info.h"
#include "registry/factories.hpp"

namespace gantry::core {

// A gantry_device_info that owns its strings; `name` is never null. Copies share one immutable
// struct, whose address is stable.
class DeviceInfo {
 public:
  explicit DeviceInfo(const gantry_device_info* written);

  const gantry_device_info& operator*() const { return *info_; }
  const gantry_device_info* operator->() const { return info_.get(); }

 private:
  std::shared_ptr<const gantry_device_info> info_;
};

// Touches the backend's driver but opens no device. Throws the backend's failure.
std::vector<DeviceInfo> list_devices(const Backend& backend, const OptionValues& options);

}  // namespace gantry::core
