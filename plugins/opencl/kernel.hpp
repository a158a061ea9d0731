// A kernel, and how its arguments are set.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "code.hpp"
#include "gantry/c/manifest.h"
#include "gantry/ir/gpu/dispatch.hpp"
#include "program.hpp"

namespace gantry::opencl {

class Kernel {
 public:
  // A native kernel has no `signature`.
  Kernel(const Context& context, std::shared_ptr<const Program> program, const std::string& symbol,
         const gantry_kernel_info& info, std::optional<Signature> signature);

  cl_kernel handle() const { return handle_.get(); }
  const Program& program() const { return *program_; }
  const gantry_kernel_info& info() const { return info_; }
  const std::optional<Signature>& signature() const { return signature_; }
  std::uint32_t max_group_size() const { return max_group_size_; }

  // Arguments belong to the kernel, so hold this from setting them until it has been enqueued.
  std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }

  // Refuses a buffer whose flags forbid what the kernel does with it.
  void check_access(const gantry_launch_command& launch) const;
  // Refuses more than the device has, with the arguments as they are set and the driver's padding.
  void check_local_memory() const;

  // Sets only those that have changed.
  void set_portable_arguments(const gantry_launch_command& launch, ir::ArgumentBlock& block);
  // Gives the sub-buffers that stand for views, to be kept until the kernel has been enqueued.
  std::vector<Owned<cl_mem>> set_native_arguments(const gantry_launch_command& launch) const;

 private:
  template <typename T>
  T property(cl_kernel_work_group_info which) const {
    return query<T>(context_.api().clGetKernelWorkGroupInfo, handle(), context_.device(), which);
  }
  std::uint32_t find_max_group_size() const;
  Owned<cl_mem> store(std::string_view bytes, const char* action) const;
  Owned<cl_mem> view(const gantry_region& region, const char* parameter) const;
  void set_block(cl_uint index, std::string_view bytes);
  void set(cl_uint index, std::size_t size, const void* value) const;
  void set(cl_uint index, cl_mem buffer) const;

  const Context& context_;
  const gantry_kernel_info& info_;
  std::optional<Signature> signature_;
  std::shared_ptr<const Program> program_;
  Owned<cl_kernel> handle_;
  std::uint32_t max_group_size_ = find_max_group_size();
  Owned<cl_mem> constants_{nullptr, nullptr};
  Owned<cl_mem> block_buffer_{nullptr, nullptr};
  std::mutex mutex_;
  // What the driver holds now. A call that fails may unset an argument, so each is forgotten first.
  std::vector<std::optional<std::uint64_t>> buffer_ids_;
  std::string block_;
  std::uint64_t dynamic_local_size_ = 0;
};

}  // namespace gantry::opencl
