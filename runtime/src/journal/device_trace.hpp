// A device's part of a trace: a group of tracks, and what its commands are called there.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "gantry/c/manifest.h"
#include "gantry/plugin/command.h"
#include "journal/trace.hpp"

namespace gantry::core {

class DeviceTrace {
 public:
  DeviceTrace(Trace& trace, std::string name);
  ~DeviceTrace();

  Trace& trace() const { return trace_; }
  // The first stream is the default one. A queue that is no stream serves blocking transfers.
  std::shared_ptr<const Track> new_track(bool is_stream);

  // A command names a kernel only by the backend's handle.
  void add_kernel(const void* handle, std::shared_ptr<const gantry_kernel_info> info);
  void remove_kernel(const void* handle);
  Slice slice_of(const gantry_command& command) const;

 private:
  Slice slice_of(const gantry_launch_command& launch) const;

  Trace& trace_;
  const std::uint32_t id_;
  const std::string name_;
  std::atomic<std::uint32_t> stream_count_ = 0;
  mutable std::mutex mutex_;
  std::map<const void*, std::shared_ptr<const gantry_kernel_info>> kernels_;
};

}  // namespace gantry::core
