#include "device/describe.hpp"

#include <fmt/format.h>

#include "gantry/names.hpp"
#include "gantry/support/text.hpp"

namespace gantry::core {

std::string describe_device(const Driver& driver, bool verbose) {
  using support::readable_byte_size;
  const gantry_device_info& info = driver.info();
  if (!verbose) {
    return fmt::format("{}: {}, {} compute units, {}", driver.label(), name_of(info.kind),
                       info.compute_units, readable_byte_size(info.total_memory));
  }
  std::string text = driver.label() + "\n";
  const auto add = [&](std::string_view property, const auto& value) {
    text += fmt::format("  {:<20}{}\n", property, value);
  };
  const auto add_known = [&](std::string_view property, const char* value) {
    if (value != nullptr) add(property, value);
  };
  add("kind", name_of(info.kind));
  add_known("vendor", info.vendor);
  add("platform", name_of(info.platform));
  if (const std::string uuid = uuid_text(info.uuid); !uuid.empty()) add("uuid", uuid);
  add_known("driver", info.driver_version);
  add_known("toolkit", info.toolkit_version);
  if (info.compute_major != 0) {
    add("compute capability", fmt::format("{}.{}", info.compute_major, info.compute_minor));
  }
  add("compute units", info.compute_units);
  add("largest group",
      fmt::format("{} ({})", info.max_group_size, fmt::join(info.max_group_extent, " x ")));
  add("local memory", readable_byte_size(info.local_memory));
  add("memory", readable_byte_size(info.total_memory));
  add("largest buffer", readable_byte_size(info.max_allocation));
  add("features", fmt::format("{}", fmt::join(feature_names(info.features), ", ")));
  for (const OptionValue& option : driver.identity().options.all()) {
    add(option.name, option.text);
  }
  return text;
}

}  // namespace gantry::core
