// A runtime: its setup, the devices opened through it, and which of them is the default.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "fork_safe_mutex.hpp"
#include "gantry/c/native.h"
#include "object.hpp"
#include "setup.hpp"

namespace gantry::core {

class Device;

class Runtime final : public gantry_runtime, public Object {
 public:
  explicit Runtime(const Config& config);
  ~Runtime() override;

  const Setup& setup() const { return *setup_; }
  const std::shared_ptr<const Setup>& shared_setup() const { return setup_; }

  // Chooses as `device` does, opening the winner, but does not throw if nothing qualifies.
  Choice choose(std::string_view backend_string);
  // A blank string means the default.
  Ref<Device> device(std::string_view backend_string);
  Ref<Device> adopt(std::string_view backend_string, gantry_native_handles handles);
  void set_default(Device& device);
  void remove(Device& device);
  void write_trace();

 private:
  void log_passed_over(const Choice& choice, std::string_view backend_string) const;
  Ref<Device> open(const Candidate& candidate);
  // Throws if the device is in neither.
  std::vector<Ref<Device>>& list_of(const Device& device);

  std::shared_ptr<const Setup> setup_;  // Devices share it, and may outlive the runtime.
  ForkSafeMutex mutex_;
  std::vector<Ref<Device>> opened_;
  std::vector<Ref<Device>> adopted_;
  std::map<std::string, Device*, std::less<>> chosen_;  // By backend string; "" is the default.
};

}  // namespace gantry::core
