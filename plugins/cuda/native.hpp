// Native kernels: CUDA C, PTX and cubins. The driver reflects only the sizes of their parameters.
// One more, optional, parameter takes the size of the dynamic shared memory.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "gantry/sdk/compiler.hpp"
#include "gantry/support/native_builds.hpp"
#include "kernel.hpp"
#include "nvrtc.hpp"

namespace gantry::cuda {

// The native programs of one device.
class NativePrograms {
 public:
  NativePrograms(const Context& context, const Target& target)
      : context_(context), target_(target) {}

  void build(std::string_view language, const gantry_source& source,
             const sdk::ProgramOutput& output);
  // The kernels of one build share a module, and so its __device__ variables.
  std::unique_ptr<Kernel> load(std::string_view code, const gantry_kernel_info& info);

 private:
  const Context& context_;
  Target target_;
  support::NativeBuilds<Module> builds_;
};

// The grid for `range`. Refuses what native code would misread: an offset, or a split launch.
std::array<std::uint32_t, 3> native_grid(const gantry_range& range);

}  // namespace gantry::cuda
