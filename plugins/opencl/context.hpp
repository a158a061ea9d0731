// One device, and the context in which Gantry uses it.
#pragma once

#include <atomic>
#include <cstdint>

#include "api.hpp"
#include "gantry/c/device_info.h"

namespace gantry::opencl {

class Context {
 public:
  // Takes a reference to `adopted`, or else makes a context.
  Context(const Api& api, cl_device_id device, cl_context adopted = nullptr);

  const Api& api() const { return api_; }
  cl_context handle() const { return handle_.get(); }
  cl_device_id device() const { return device_; }
  gantry_platform platform() const { return platform_; }

  template <typename T>
  T device_property(cl_device_info which) const {
    return query<T>(api_.clGetDeviceInfo, device_, which);
  }

  Owned<cl_command_queue> create_queue(cl_command_queue_properties properties) const;
  // For the short commands of allocating and freeing, which must not wait behind users' work.
  cl_command_queue service_queue() const { return service_queue_.get(); }

  // Never 0, and never the same twice, as the driver's handles may be.
  std::uint64_t new_id() const { return ++last_id_; }

 private:
  Api api_;
  cl_device_id device_;
  gantry_platform platform_;
  Owned<cl_context> handle_;
  Owned<cl_command_queue> service_queue_;
  mutable std::atomic<std::uint64_t> last_id_ = 0;
};

}  // namespace gantry::opencl
