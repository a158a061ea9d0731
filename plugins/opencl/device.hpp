// An open device.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "context.hpp"
#include "gantry/sdk/extensions.hpp"
#include "kernel.hpp"
#include "native.hpp"
#include "queue.hpp"

namespace gantry::opencl {

class Device {
 public:
  // As for Context. With `is_debug`, the driver does not optimise portable kernels.
  Device(const Api& api, cl_device_id device, bool is_debug, cl_context adopted = nullptr);

  const std::string& target() const { return target_; }
  gantry_allocation allocate(gantry_memory_kind kind, std::uint64_t size) const;
  void deallocate(void* allocation) const noexcept;
  std::unique_ptr<Queue> create_queue() const { return std::make_unique<Queue>(context_); }
  std::unique_ptr<Kernel> load(std::string_view code, const gantry_kernel_info& info) const;
  static std::string save(const Kernel& kernel);

  static constexpr const char* kDeviceHandles[] = {"context", "device", "platform", nullptr};
  static constexpr const char* kQueueHandles[] = {"queue", nullptr};
  static constexpr const char* kAllocationHandles[] = {"memory", nullptr};
  std::uint64_t native(std::string_view name, bool retain) const;
  std::uint64_t native(Queue& queue, std::string_view name, bool retain) const;
  std::uint64_t native(void* allocation, std::string_view name, bool retain) const;
  std::unique_ptr<Queue> adopt_queue(sdk::NativeHandles handles) const {
    return std::make_unique<Queue>(context_, handles.required<cl_command_queue>("queue"));
  }
  gantry_wrapped wrap(sdk::NativeHandles handles, std::uint64_t size) const;
  void unwrap(void* allocation) const noexcept { deallocate(allocation); }

  static constexpr std::array<gantry_native_language, 1> kLanguages{{{"opencl-native", nullptr}}};
  void build(std::string_view /*language*/, const gantry_source& source,
             sdk::ProgramOutput output) {
    native_programs_.build(source, output);
  }
  std::unique_ptr<Kernel> load_native(std::string_view code, const gantry_kernel_info& info) {
    return native_programs_.load(code, info);
  }

 private:
  Context context_;
  std::string target_;
  NativePrograms native_programs_{context_};
};

}  // namespace gantry::opencl
