// Queues are CUDA streams, and marks are events.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "context.hpp"
#include "cublas.hpp"
#include "gantry/ir/gpu/dispatch.hpp"
#include "gantry/plugin/command.h"
#include "kernel.hpp"

namespace gantry::cuda {

class Mark {
 public:
  Mark(const Context& context, CUstream stream, bool timed);

  bool reached(bool wait) const;
  double seconds_since(const Mark& start) const;

 private:
  const Context& context_;
  Owned<CUevent> event_;
};

class Queue {
 public:
  explicit Queue(const Context& context);
  // Borrows a stream of the host's. Null is the legacy default stream.
  Queue(const Context& context, CUstream adopted);

  CUstream stream() const { return stream_; }
  // Made at first use, and bound to the stream.
  const Cublas& cublas() {
    if (!cublas_) cublas_ = std::make_unique<Cublas>(context_, stream_);
    return *cublas_;
  }

  void submit(std::span<const gantry_command> commands);
  void finish() const;
  std::unique_ptr<Mark> mark(bool timed) const {
    return std::make_unique<Mark>(context_, stream_, timed);
  }

  // The steps of `submit`, which has made the context current.
  void launch(const gantry_launch_command& command);
  void copy(const gantry_copy_command& command) const;
  void upload(const gantry_transfer_command& command) const;
  void download(const gantry_transfer_command& command) const;
  void fill(const gantry_fill_command& command) const;

 private:
  void launch_portable(const Kernel& kernel, const gantry_launch_command& command);
  void launch_native(const Kernel& kernel, const gantry_launch_command& command);
  // With the arguments that argument_addresses_ points to.
  void launch_grid(const Kernel& kernel, const std::array<std::uint32_t, 3>& groups,
                   const gantry_range& range, std::uint64_t shared_size);
  void copy_bytes(CUdeviceptr destination, CUdeviceptr source, std::uint64_t size) const;

  const Context& context_;
  const Driver& driver_;
  Owned<CUstream> created_;
  CUstream stream_ = nullptr;
  std::unique_ptr<Cublas> cublas_;
  ir::ArgumentBlock arguments_;
  std::vector<CUdeviceptr> native_pointers_;
  std::vector<void*> argument_addresses_;
};

}  // namespace gantry::cuda
