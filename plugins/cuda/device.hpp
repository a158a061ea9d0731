// An open GPU.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "context.hpp"
#include "gantry/sdk/extensions.hpp"
#include "kernel.hpp"
#include "memory.hpp"
#include "native.hpp"
#include "queue.hpp"
#include "sequence.hpp"

namespace gantry::cuda {

class Device {
 public:
  // `where` is a CUdevice, or a CUcontext of the host's. With `zero_copy`, device memory is pinned
  // host memory that the GPU reaches over the bus.
  template <typename Where>
  Device(const Driver& driver, Where where, bool zero_copy, bool is_debug)
      : context_(driver, where), zero_copy_(zero_copy), target_(find_target(is_debug)) {}

  const Context& context() const { return context_; }
  const std::string& target() const { return target_text_; }

  gantry_allocation allocate(gantry_memory_kind kind, std::uint64_t size) const;
  void deallocate(void* allocation) const noexcept;
  static std::uint64_t address(void* allocation) noexcept { return address_of({allocation}); }
  std::unique_ptr<Queue> create_queue() const { return std::make_unique<Queue>(context_); }
  std::unique_ptr<Kernel> load(std::string_view code, const gantry_kernel_info& info) const;
  std::unique_ptr<Sequence> prepare(std::span<const gantry_command> commands) const {
    return std::make_unique<Sequence>(context_, commands);
  }

  // CUDA counts no references to these, so `retain` changes nothing.
  static constexpr const char* kDeviceHandles[] = {"context", "device", nullptr};
  static constexpr const char* kQueueHandles[] = {"stream", nullptr};
  static constexpr const char* kAllocationHandles[] = {"pointer", nullptr};
  std::uint64_t native(std::string_view name, bool retain) const;
  std::uint64_t native(Queue& queue, std::string_view name, bool retain) const;
  std::uint64_t native(void* allocation, std::string_view name, bool retain) const;
  std::unique_ptr<Queue> adopt_queue(sdk::NativeHandles handles) const;
  gantry_wrapped wrap(sdk::NativeHandles handles, std::uint64_t size) const;
  void unwrap(void* allocation) const noexcept { deallocate(allocation); }

  static constexpr std::array<gantry_native_language, 3> kLanguages{
      {{"cuda-c", ".cu"}, {"ptx", ".ptx"}, {"cubin", ".cubin"}}};
  void build(std::string_view language, const gantry_source& source, sdk::ProgramOutput output) {
    native_programs_.build(language, source, output);
  }
  std::unique_ptr<Kernel> load_native(std::string_view code, const gantry_kernel_info& info) {
    return native_programs_.load(code, info);
  }

 private:
  Target find_target(bool is_debug) const;

  Context context_;
  bool zero_copy_;
  Target target_;
  std::string target_text_ = target_.text();
  NativePrograms native_programs_{context_, target_};
};

}  // namespace gantry::cuda
