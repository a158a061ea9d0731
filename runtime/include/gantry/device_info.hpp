// A gantry_device_info that owns its strings.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <string>

#include "gantry/c/device_info.h"

namespace gantry {

// As 8-4-4-4-12 lower-case digits; empty if all zero, which stands for none.
inline std::string uuid_text(const std::uint8_t (&uuid)[16]) {
  if (std::ranges::count(uuid, 0) == std::ssize(uuid)) return {};
  std::string text;
  for (std::size_t i = 0; i < std::size(uuid); ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    for (const int digit : {uuid[i] / 16, uuid[i] % 16}) text += "0123456789abcdef"[digit];
  }
  return text;
}

// Copies share one immutable struct, whose address is stable.
class DeviceInfo {
 public:
  explicit DeviceInfo(const gantry_device_info& borrowed) {
    struct Owner {
      gantry_device_info info;
      std::array<std::string, 6> strings;
    };
    const auto owner = std::make_shared<Owner>();
    gantry_device_info& info = owner->info = borrowed;
    auto copy = owner->strings.begin();
    for (const char** text : {&info.name, &info.vendor, &info.driver_version, &info.toolkit_version,
                              &info.unusable_reason, &info.no_compiler_reason}) {
      if (*text != nullptr) *text = (copy++)->assign(*text).c_str();
    }
    info_ = {owner, &info};
  }

  const gantry_device_info& operator*() const { return *info_; }
  const gantry_device_info* operator->() const { return info_.get(); }

 private:
  std::shared_ptr<const gantry_device_info> info_;
};

}  // namespace gantry
