#include "device/driver.hpp"

#include <fmt/core.h>

#include <utility>

#include "device/process.hpp"
#include "gantry/error.hpp"

namespace gantry::core {

const void* find_extension(const Backend& backend, const char* name) {
  const gantry_device_factory& factory = backend.factory;
  return factory.extension != nullptr ? factory.extension(factory.self, name) : nullptr;
}

Driver::Driver(Candidate identity, void* handle)
    : identity_(std::move(identity)),
      handle_(handle),
      interop_(extension_or_empty<gantry_interop_table>(backend(), GANTRY_EXTENSION_INTEROP)),
      native_(extension_or_empty<gantry_native_table>(backend(), GANTRY_EXTENSION_NATIVE)) {}

Driver::~Driver() { device().close(handle_); }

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
