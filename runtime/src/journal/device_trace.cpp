#include "journal/device_trace.hpp"

#include <fmt/core.h>

#include <array>
#include <span>
#include <utility>

namespace gantry::core {

DeviceTrace::DeviceTrace(Trace& trace, std::string name)
    : trace_(trace), id_(trace.new_id()), name_(std::move(name)) {}

DeviceTrace::~DeviceTrace() {
  if (!trace_.is_own()) std::construct_at(&kernels_);  // As the trace abandons its events.
}

std::shared_ptr<const Track> DeviceTrace::new_track(bool is_stream) {
  std::string name = "transfers";
  if (is_stream) {
    const std::uint32_t index = stream_count_++;
    name = index == 0 ? "default stream" : fmt::format("stream {}", index);
  }
  return std::make_shared<Track>(Track{id_, name_, trace_.new_id(), std::move(name)});
}

void DeviceTrace::add_kernel(const void* handle, std::shared_ptr<const gantry_kernel_info> info) {
  if (!trace_.is_own()) return;
  const std::lock_guard lock(mutex_);
  kernels_[handle] = std::move(info);
}

void DeviceTrace::remove_kernel(const void* handle) {
  if (!trace_.is_own()) return;
  const std::lock_guard lock(mutex_);
  kernels_.erase(handle);
}

Slice DeviceTrace::slice_of(const gantry_command& command) const {
  const auto moving = [](std::string_view name, const gantry_region& region) {
    return Slice("copy", name).with("bytes", region.size);
  };
  switch (command.kind) {
    case GANTRY_COMMAND_COPY: return moving("copy", command.copy->source);
    case GANTRY_COMMAND_UPLOAD: return moving("upload", command.transfer->region);
    case GANTRY_COMMAND_DOWNLOAD: return moving("download", command.transfer->region);
    case GANTRY_COMMAND_FILL: return moving("fill", command.fill->region);
    case GANTRY_COMMAND_LAUNCH: break;
  }
  return slice_of(*command.launch);
}

Slice DeviceTrace::slice_of(const gantry_launch_command& launch) const {
  const std::lock_guard lock(mutex_);
  // A backend is free to give several kernels one handle, so it may have been removed.
  const auto found = kernels_.find(launch.kernel);
  const gantry_kernel_info* kernel = found != kernels_.end() ? found->second.get() : nullptr;

  const gantry_range& range = launch.range;
  const std::array<std::uint64_t, 3> local{range.local[0], range.local[1], range.local[2]};
  Slice slice("kernel", kernel != nullptr ? kernel->name : "kernel");
  slice.with("global", std::span(range.global, range.dimensions))
      .with("local", std::span(local.data(), range.dimensions));
  if ((range.offset[0] | range.offset[1] | range.offset[2]) != 0) {
    slice.with("offset", std::span(range.offset, range.dimensions));
  }
  if (kernel == nullptr || kernel->parameter_count != launch.argument_count) return slice;
  for (std::uint32_t i = 0; i < launch.argument_count; ++i) {
    const gantry_parameter& parameter = *kernel->parameters[i];
    const auto& [region, value] = launch.arguments[i];
    if (value != nullptr || parameter.hidden != GANTRY_HIDDEN_NONE) continue;
    const bool has_name = parameter.name != nullptr && *parameter.name != '\0';
    slice.with("bytes of " + (has_name ? parameter.name : fmt::format("argument {}", i + 1)),
               region.size);
  }
  return slice;
}

}  // namespace gantry::core
