// A runtime; see gantry/c/runtime.h.
#pragma once

#include <concepts>
#include <string>

#include "gantry/c/runtime.h"
#include "gantry/device.hpp"

namespace gantry {

class Config;

class Runtime : public detail::Handle<Runtime, gantry_runtime, gantry_runtime_retain,
                                      gantry_runtime_release> {
 public:
  using Handle::Handle;
  // With the default config, as the environment changes it.
  Runtime() : Runtime(detail::make<Runtime>(gantry_runtime_create, nullptr)) {}
  template <std::same_as<Config> C>
  explicit Runtime(const C& config)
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
};

}  // namespace gantry
