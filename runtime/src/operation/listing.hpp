// Which versions of each operation can serve a device.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/c/operation.h"
#include "setup.hpp"

namespace gantry::core {

struct VersionStanding {
  const Operation* version;
  gantry_version_status status;
  std::string reason;
};

// By the operation's name, in the order in which they are asked.
std::map<std::string_view, std::vector<VersionStanding>> rank_versions(
    const Setup& setup, std::string_view backend, const gantry_device_info& device);

}  // namespace gantry::core
