// Describes a module's kernels to the runtime.
#pragma once

#include <memory>

#include "gantry/c/manifest.h"
#include "gantry/ir/module.hpp"

namespace gantry::ir {

// Owns a gantry_manifest and all that it points to.
class Manifest {
 public:
  // `program` is verified, and need not outlive this. Throws an Error if a kernel is too large to
  // inline.
  explicit Manifest(const Module& program);

  const gantry_manifest& get() const { return *manifest_; }

 private:
  std::shared_ptr<const gantry_manifest> manifest_;
};

// A bundle stores a kernel and its description apart. These throw if the two disagree on what
// compiling rests on: the parameters and the required local size, or whether groups matter. For the
// second, the kernel has no calls and no dead code.
void check_signature(const Function& kernel, const gantry_kernel_info& description);
void check_use_of_groups(const Function& kernel, const gantry_kernel_info& description);

}  // namespace gantry::ir
