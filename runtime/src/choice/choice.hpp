// Picks a device, and keeps the reason for everything passed over on the way.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "choice/device_list.hpp"
#include "config/config.hpp"
#include "registry/registry.hpp"

namespace gantry::core {

// Open it with `backend->factory.open(backend->factory.self, options.abi(), info->id, ...)`.
struct Candidate {
  const Backend* backend = nullptr;
  OptionValues options;  // Its device option holds `info->id`, however the user spelled it.
  DeviceInfo info;
};

struct PassedOver {
  std::string backend;
  std::optional<DeviceInfo> device;  // None if the reason is the whole backend's.
  std::string reason;
  bool is_outranked = false;  // Nothing is known against it, but another comes first.

  // As in "cuda device 0 (NVIDIA H100): it lacks fp16".
  std::string text() const;
};

struct Choice {
  std::optional<Candidate> chosen;
  std::vector<PassedOver> passed_over;
  std::string failure;  // If nothing was chosen: a message with every reason.
};

// Opens a candidate, or throws gantry::Error to pass it over.
using OpenDevice = std::function<void(const Candidate&)>;

// Offers candidates to `open`, best first, until it takes one. A backend is listed only when the
// search gets to it. Throws GANTRY_ERROR_CONFIG for a bad option, or a device that is not there.
Choice choose_device(const Registry& registry, const Settings& settings, const OpenDevice& open);

}  // namespace gantry::core
