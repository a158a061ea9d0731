#include "device/driver.hpp"

#include <fmt/core.h>

#include <utility>

#include "device/process.hpp"
#include "failure.hpp"
#include "gantry/error.hpp"
#include "journal/device_trace.hpp"
#include "journal/journal.hpp"

namespace gantry::core {

const void* find_extension(const Backend& backend, const char* name) {
  const gantry_device_factory& factory = backend.factory;
  return factory.extension != nullptr ? factory.extension(factory.self, name) : nullptr;
}

Driver::Driver(const Journal& journal, Candidate identity, BackendHandle handle)
    : journal_(journal),
      identity_(std::move(identity)),
      handle_(std::move(handle)),
      interop_(extension_or_empty<gantry_interop_table>(backend(), GANTRY_EXTENSION_INTEROP)),
      native_(extension_or_empty<gantry_native_table>(backend(), GANTRY_EXTENSION_NATIVE)) {
  if (journal.trace()) trace_ = std::make_unique<DeviceTrace>(*journal.trace(), label());
  journal.log().write(GANTRY_LOG_INFO, "opened " + label());
  attach_logger();
}

// The backend may log until it has closed.
Driver::~Driver() { handle_.reset(); }

void Driver::attach_logger() {
  const auto table = extension_or_empty<gantry_log_table>(backend(), GANTRY_EXTENSION_LOG);
  const gantry_logger* hosts = journal_.log().logger();
  if (table.attach == nullptr || hosts == nullptr) return;
  const auto write = [](void* self, gantry_log_level level, const char* message) noexcept {
    static_cast<const Driver*>(self)->log(level, message != nullptr ? message : "");
  };
  logger_ = {sizeof logger_, hosts->level, write, this};
  table.attach(handle(), &logger_);
}

void Driver::log(gantry_log_level level, std::string_view message) const noexcept {
  if (!journal_.log().takes(level)) return;
  attempt([&] { journal_.log().write(level, fmt::format("{}: {}", label(), message)); });
}

std::string Driver::label() const {
  return fmt::format("{} device {} ({})", backend().name, info().id, info().name);
}

std::string Driver::explain_other(const Driver& other) const {
  const bool look_alike = other.label() == label();
  return fmt::format("another device, {}{}, and not on {}", other.label(),
                     look_alike ? " as opened with other options or by another runtime" : "",
                     look_alike ? "this one" : label());
}

bool Driver::may_clean_up() const { return !is_lost_ && !process::is_exiting(); }

bool Driver::may_destroy(void* object) const noexcept {
  if (may_clean_up()) return true;
  process::abandon(object);
  return false;
}

void Driver::refuse_after_fork(const Backend& backend) {
  throw Error(GANTRY_ERROR_UNAVAILABLE,
              fmt::format("backend '{}' was in use when this process was forked, and its driver "
                          "does not survive that; fork before using it, or spawn a new process",
                          backend.name));
}

void Driver::refuse_ability(const Backend& backend, std::string_view ability) {
  throw Error(GANTRY_ERROR_UNSUPPORTED,
              fmt::format("backend '{}' cannot {}", backend.name, ability));
}

}  // namespace gantry::core
