// The host's log, for a backend's device. gantry/plugin/log.h has the contract.
//
// A device that has `void attach_log(Log) noexcept` is given one, if the host has a logger.
#pragma once

#include <string>

#include "gantry/plugin/log.h"
#include "gantry/sdk/boundary.hpp"

namespace gantry::sdk {

// Works from any thread, for as long as its device is open. A default one drops every message.
class Log {
 public:
  Log() = default;
  explicit Log(const gantry_logger& logger) : logger_(&logger) {}

  bool takes(gantry_log_level level) const { return logger_ != nullptr && level >= logger_->level; }
  void write(gantry_log_level level, const std::string& message) const {
    if (takes(level)) logger_->write(logger_->context, level, message.c_str());
  }

 private:
  const gantry_logger* logger_ = nullptr;
};

namespace detail {

template <typename D>
const gantry_log_table* log_table_if_any() {
  if constexpr (requires { &D::attach_log; }) {
    static constexpr gantry_log_table kTable{
        sizeof(gantry_log_table), [](void* device, const gantry_logger* logger) noexcept {
          as<D>(device).attach_log(Log(*logger));
        }};
    return &kTable;
  }
  return nullptr;
}

}  // namespace detail
}  // namespace gantry::sdk
