// A runtime; see gantry/c/runtime.h.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "gantry/c/runtime.h"
#include "gantry/config.hpp"
#include "gantry/device.hpp"
#include "gantry/inspect.hpp"

namespace gantry {

class Runtime : public detail::Handle<Runtime, gantry_runtime, gantry_runtime_retain,
                                      gantry_runtime_release> {
 public:
  using Handle::Handle;
  // With the default config, as the environment changes it.
  Runtime() : Runtime(detail::make<Runtime>(gantry_runtime_create, nullptr)) {}
  explicit Runtime(const Config& config)
      : Runtime(detail::make<Runtime>(gantry_runtime_create, config.handle())) {}

  // The default device, or the one that a backend string such as "opencl:device=1" picks.
  Device device(const std::string& backend = {}) const {
    return detail::make<Device>(gantry_runtime_device, handle(), backend.c_str());
  }
  std::string default_backend() const { return device().backend(); }
  void set_default_backend(const std::string& backend) const {
    set_default_device(device(backend));
  }
  void set_default_device(const Device& device) const {
    check(gantry_runtime_set_default_device(handle(), device.handle()));
  }
  void remove_device(const Device& device) const {
    check(gantry_runtime_remove_device(handle(), device.handle()));
  }
  void write_trace() const { check(gantry_runtime_write_trace(handle())); }

  // See gantry/c/interop.h for these.
  Device adopt(const std::string& backend, const std::vector<NativeHandle>& handles) const {
    return detail::make<Device>(gantry_runtime_adopt, handle(), backend.c_str(),
                                detail::to_handles(handles));
  }
  template <typename Table>
  const Table& extension(const std::string& backend, const std::string& name) const {
    return *static_cast<const Table*>(detail::result_of<const void*>(
        gantry_runtime_extension, handle(), backend.c_str(), name.c_str()));
  }

  // See gantry/c/inspect.h for the rest.
  Config config() const {
    return Config::take(detail::result_of<gantry_config*>(gantry_runtime_config, handle()));
  }
  std::vector<std::string> notes() const {
    return detail::list_of<std::string>(gantry_runtime_notes, handle());
  }
  std::vector<PluginReport> plugins() const {
    return detail::list_of<PluginReport>(gantry_runtime_plugins, handle());
  }
  std::size_t backend_count() const { return gantry_runtime_backend_count(handle()); }
  std::vector<BackendReport> backends() const {
    return detail::list_of<BackendReport>(gantry_runtime_backends, handle());
  }
  std::vector<OperationReport> operations() const {
    return detail::list_of<OperationReport>(gantry_runtime_operations, handle());
  }
  std::vector<DeviceInfo> list_devices(const std::string& backend) const {
    return detail::list_of<DeviceInfo>(gantry_runtime_list_devices, handle(), backend.c_str());
  }
  bool is_usable(const std::string& backend) const {
    return gantry_runtime_is_usable(handle(), backend.c_str());
  }
  ChoiceReport choose(const std::string& backend = {}) const {
    ChoiceReport report;
    for (Verdict& verdict :
         detail::list_of<Verdict>(gantry_runtime_choose, handle(), backend.c_str())) {
      if (verdict.is_chosen) {
        report.chosen = std::move(verdict);
      } else {
        report.passed_over.push_back(std::move(verdict));
      }
    }
    return report;
  }
};

}  // namespace gantry
