#include "choice/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "choice/device_option.hpp"
#include "config/check.hpp"
#include "gantry/error.hpp"
#include "gantry/names.hpp"
#include "gantry/support/text.hpp"

namespace gantry::core {
namespace {

// Why a device will not do, if it will not.
std::optional<std::string> shortfall(const gantry_device_info& device, const Settings& settings) {
  if (device.unusable_reason) return device.unusable_reason;
  if (device.no_compiler_reason && (!settings.backend || settings.backend->size() != 1)) {
    return fmt::format("{}; to run bundles on it, ask for its backend alone",
                       device.no_compiler_reason);
  }
  if (settings.required_kind && device.kind != *settings.required_kind) {
    return fmt::format("its kind is {}, but the config requires {}", name_of(device.kind),
                       name_of(*settings.required_kind));
  }
  if (const std::uint64_t missing = settings.required_features.value_or(0) & ~device.features) {
    return fmt::format("it lacks {}, which the config requires",
                       fmt::join(feature_names(missing), ", "));
  }
  if (device.total_memory < settings.required_memory.value_or(0)) {
    return fmt::format("it has {} of memory, but the config requires {}",
                       support::readable_byte_size(device.total_memory),
                       support::readable_byte_size(*settings.required_memory));
  }
  return std::nullopt;
}

class DeviceSearch {
 public:
  DeviceSearch(const Registry& registry, const Settings& settings, const OpenDevice& open)
      : registry_(registry),
        settings_(settings),
        open_(open),
        is_auto_(!settings.backend || settings.backend->empty()) {}

  Choice run() && {
    for (const std::string& name : backend_order()) search(name);
    // Real processors before software drivers.
    std::ranges::stable_sort(postponed_, {},
                             [](const Candidate& c) { return c.info->is_software; });
    for (const Candidate& candidate : postponed_) offer(candidate);
    if (!choice_.chosen) choice_.failure = explain_failure();
    return std::move(choice_);
  }

 private:
  std::vector<std::string> backend_order() const {
    if (!is_auto_) return *settings_.backend;
    std::vector<std::string> names;
    for (const Backend& backend : registry_.backends()) names.push_back(backend.name);
    return names;
  }

  void search(const std::string& name) {
    const Backend* backend = registry_.find_backend(name);
    if (!backend) {
      lacks_plugin_ = true;
      return pass_over(name, registry_.explain_missing_backend(name));
    }
    if (choice_.chosen) {
      return outrank(name, fmt::format("not tried, as {} comes first", chosen_backend()));
    }
    const OptionValues options = options_of(*backend, settings_, registry_);
    std::vector<DeviceInfo> devices;
    try {
      devices = list_devices(*backend, options);
    } catch (const Error& error) {
      if (error.status() == GANTRY_ERROR_CONFIG) throw;  // Such as an index that is out of range.
      return pass_over(name, error.what());
    }
    if (devices.empty()) return pass_over(name, "it has no devices");
    for (const DeviceInfo& device : selected_devices(*backend, options, std::move(devices))) {
      consider({backend, with_device(*backend, options, device->id), device});
    }
  }

  void consider(const Candidate& candidate) {
    const gantry_device_info& device = *candidate.info;
    if (const auto reason = shortfall(device, settings_)) return pass_over(candidate, *reason);
    // A backend that is named alone ranks its own devices.
    const bool has_rivals = is_auto_ || settings_.backend->size() > 1;
    if ((has_rivals && device.is_software) || (is_auto_ && device.kind == GANTRY_DEVICE_CPU)) {
      postponed_.push_back(candidate);
    } else {
      offer(candidate);
    }
  }

  void offer(const Candidate& candidate) {
    if (choice_.chosen) {
      return outrank(candidate, candidate.info->is_software && !choice_.chosen->info->is_software
                                    ? "a software driver comes after everything else"
                                    : fmt::format("{} device {} comes first", chosen_backend(),
                                                  choice_.chosen->info->id));
    }
    try {
      open_(candidate);
      choice_.chosen = candidate;
    } catch (const Error& error) {
      pass_over(candidate, fmt::format("it failed to open: {}", error.what()));
    }
  }

  const std::string& chosen_backend() const { return choice_.chosen->backend->name; }

  void pass_over(const std::string& backend, std::string reason) {
    choice_.passed_over.push_back({backend, std::nullopt, std::move(reason)});
  }
  void pass_over(const Candidate& candidate, std::string reason) {
    choice_.passed_over.push_back({candidate.backend->name, candidate.info, std::move(reason)});
  }
  void outrank(const auto& loser, std::string reason) {
    pass_over(loser, std::move(reason));
    choice_.passed_over.back().is_outranked = true;
  }

  std::string explain_failure() const {
    std::string text = "no usable device:";
    if (registry_.backends().empty()) text += " no backend is installed";
    for (const PassedOver& passed : choice_.passed_over) text += "\n  " + passed.text();
    return is_auto_ || lacks_plugin_ ? text + registry_.explain_search() : text;
  }

  const Registry& registry_;
  const Settings& settings_;
  const OpenDevice& open_;
  bool is_auto_;
  bool lacks_plugin_ = false;
  std::vector<Candidate> postponed_;
  Choice choice_;
};

}  // namespace

std::string PassedOver::text() const {
  const std::string which =
      device ? fmt::format(" device {} ({})", (*device)->id, (*device)->name) : "";
  return fmt::format("{:.80}{}: {}", backend, which, reason);
}

Choice choose_device(const Registry& registry, const Settings& settings, const OpenDevice& open) {
  return DeviceSearch(registry, settings, open).run();
}

}  // namespace gantry::core
