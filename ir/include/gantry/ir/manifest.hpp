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

// Throws unless `info` agrees with a kernel that has no calls, on all that code generation rests
// on. A bundle stores the two apart.
void check_description(const Function& kernel, const gantry_kernel_info& info);

}  // namespace gantry::ir
