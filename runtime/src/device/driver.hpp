// A device that a backend has opened, and the tables to call it through.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "choice/choice.hpp"
#include "gantry/plugin.h"
#include "registry/sized.hpp"

namespace gantry::core {

class DeviceTrace;
class Journal;

// A device or a queue of a backend's, with the function of its table that ends it.
class BackendHandle {
 public:
  BackendHandle(void* handle, void (*end)(void*)) : handle_(handle), end_(end) {}
  BackendHandle(BackendHandle&& other) noexcept
      : handle_(other.handle_), end_(std::exchange(other.end_, nullptr)) {}
  ~BackendHandle() { reset(); }

  void* get() const { return handle_; }  // A backend may use null as a handle.
  void reset() noexcept {
    if (end_ != nullptr) std::exchange(end_, nullptr)(handle_);
  }

 private:
  void* handle_;
  void (*end_)(void*);
};

// Null if the backend has no such table.
const void* find_extension(const Backend& backend, const char* name);

// All null if the backend has no such table.
template <typename Table>
Table extension_or_empty(const Backend& backend, const char* name) {
  const auto* table = static_cast<const Table*>(find_extension(backend, name));
  return table != nullptr ? read_sized(table) : Table{};
}

class Driver {
 public:
  Driver(const Journal& journal, Candidate identity, BackendHandle handle);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  const Candidate& identity() const { return identity_; }
  const Backend& backend() const { return *identity_.backend; }
  const gantry_device_info& info() const { return *identity_.info; }
  // For messages: "cuda device 0 (NVIDIA H100)".
  std::string label() const;
  // The end of a message about something that is on `other` and should be here.
  std::string explain_other(const Driver& other) const;

  const Journal& journal() const { return journal_; }
  // Null if nothing is traced.
  DeviceTrace* trace() const { return trace_.get(); }
  // Logs a message about this device.
  void log(gantry_log_level level, std::string_view message) const noexcept;

  void* handle() const { return handle_.get(); }
  const gantry_device_table& device() const { return backend().device; }
  const char* target() const { return device().target(handle()); }
  const gantry_queue_table& queue() const { return backend().queue; }
  const gantry_interop_table& interop() const { return interop_; }
  const gantry_native_table& native() const { return native_; }
  bool has(gantry_trait trait) const { return (device().traits & trait) != 0; }

  // Throws in a forked child that cannot use the device.
  void check_usable() const {
    if (is_lost_) refuse_after_fork(backend());
  }
  // Whether destructors may still call the backend. If not, they leave things to the system.
  bool may_clean_up() const;
  // The same, for one about to destroy `object`. If it may not, leak checkers still find that.
  bool may_destroy(void* object) const noexcept;
  void lose_to_fork() { is_lost_ = true; }

  [[noreturn]] static void refuse_after_fork(const Backend& backend);
  // `ability` completes "the backend cannot ...".
  [[noreturn]] static void refuse_ability(const Backend& backend, std::string_view ability);

 private:
  void attach_logger();

  const Journal& journal_;
  Candidate identity_;
  BackendHandle handle_;
  gantry_interop_table interop_;
  gantry_native_table native_;
  gantry_logger logger_{};  // The backend's.
  std::unique_ptr<DeviceTrace> trace_;
  bool is_lost_ = false;
};

}  // namespace gantry::core
