// Native kernels: OpenCL C that goes to the driver as it is, extensions and all.
#pragma once

#include <memory>
#include <string_view>

#include "gantry/sdk/compiler.hpp"
#include "gantry/support/native_builds.hpp"
#include "kernel.hpp"

namespace gantry::opencl {

// The native programs of one device.
class NativePrograms {
 public:
  explicit NativePrograms(const Context& context) : context_(context) {}

  void build(const gantry_source& source, const sdk::ProgramOutput& output);
  // The kernels of one build share a program, and so its `global` variables.
  std::unique_ptr<Kernel> load(std::string_view code, const gantry_kernel_info& info);

 private:
  const Context& context_;
  support::NativeBuilds<Program> builds_;
};

}  // namespace gantry::opencl
