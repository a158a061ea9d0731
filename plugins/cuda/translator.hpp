// Turns commands into the driver's operations, which a queue issues and a sequence makes nodes of.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "gantry/ir/gpu/dispatch.hpp"
#include "gantry/plugin/command.h"
#include "kernel.hpp"

namespace gantry::cuda {

// Host and device share one address space, so the driver knows where each end is.
struct Copy {
  CUdeviceptr destination;
  CUdeviceptr source;
  std::uint64_t size;
};

// The context must be current.
class Translator {
 public:
  void launch(const gantry_launch_command& command);
  void copy(const gantry_copy_command& command);
  void upload(const gantry_transfer_command& command);
  void download(const gantry_transfer_command& command);
  void fill(const gantry_fill_command& command);

 protected:
  ~Translator() = default;

  // What they point to is valid during the call.
  virtual void issue(const CUDA_KERNEL_NODE_PARAMS& launch, bool may_start_early) = 0;
  virtual void issue(const Copy& copy) = 0;
  virtual void issue(const CUDA_MEMSET_NODE_PARAMS& fill) = 0;

 private:
  void launch_portable(const Kernel& kernel, const gantry_launch_command& command);
  void launch_native(const Kernel& kernel, const gantry_launch_command& command);
  // With the arguments that argument_addresses_ points to.
  void launch_grid(const Kernel& kernel, const std::array<std::uint32_t, 3>& groups,
                   const gantry_range& range, std::uint64_t shared_size);

  ir::ArgumentBlock arguments_;
  std::vector<CUdeviceptr> native_pointers_;
  std::vector<void*> argument_addresses_;
};

}  // namespace gantry::cuda
