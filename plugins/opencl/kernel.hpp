// A kernel, and how its arguments are set.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "gantry/c/manifest.h"
#include "gantry/ir/gpu/dispatch.hpp"
#include "program.hpp"

namespace gantry::opencl {

class Kernel {
 public:
  // A native kernel has no `interface`.
  Kernel(const Context& context, Program program, const std::string& symbol,
         const gantry_kernel_info& info, std::optional<ir::KernelInterface> interface);

  cl_kernel handle() const { return handle_.get(); }
  const Program& program() const { return program_; }
  const gantry_kernel_info& info() const { return info_; }
  const std::optional<ir::KernelInterface>& interface() const { return interface_; }
  std::uint32_t max_group_size() const { return max_group_size_; }

  // Arguments belong to the kernel, so hold this from setting them until it has been enqueued.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  // In the order of the signature that print_source writes. Sets only those that have changed.
  void set_portable_arguments(const gantry_launch_command& launch, ir::ArgumentBlock& block);
  // Gives the sub-buffers that stand for views, to be kept until the kernel has been enqueued.
  std::vector<Owned<cl_mem>> set_native_arguments(const gantry_launch_command& launch) const;

 private:
  void set(cl_uint index, std::size_t size, const void* value) const;
  void set(cl_uint index, cl_mem buffer) const;
  Owned<cl_mem> sub_buffer(const gantry_region& region, const char* parameter) const;

  const Context& context_;
  const gantry_kernel_info& info_;
  std::optional<ir::KernelInterface> interface_;
  Program program_;
  Owned<cl_kernel> handle_;
  Owned<cl_mem> constants_{nullptr, nullptr};
  std::uint32_t max_group_size_ = 0;
  std::mutex mutex_;
  // What the driver holds now.
  std::vector<std::optional<std::uint64_t>> buffer_ids_;
  std::string block_;
};

}  // namespace gantry::opencl
