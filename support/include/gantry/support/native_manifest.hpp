// Builds the manifest of a native program from what a driver reflects.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "gantry/c/manifest.h"

namespace gantry::support {

// Native code is opaque, so each kernel is taken to use groups, and each parameter to be read and
// written. The references that it returns last as long as it does.
class NativeManifest {
 public:
  explicit NativeManifest(std::string file) : file_(std::move(file)) {}
  NativeManifest(const NativeManifest&) = delete;
  NativeManifest& operator=(const NativeManifest&) = delete;

  gantry_kernel_info& add_kernel(std::string name);
  // Adds to the last kernel.
  gantry_parameter& add_parameter(gantry_parameter_kind kind, std::string name,
                                  std::string type_name);

  // A value parameter with a dtype gets its one field here.
  const gantry_manifest& finish();

 private:
  struct Parameter {
    std::string name;
    std::string type_name;
    gantry_field field{};
    gantry_parameter info{};
  };
  struct Kernel {
    std::string name;
    std::deque<Parameter> parameters;
    std::vector<const gantry_parameter*> pointers;
    gantry_kernel_info info{};
  };

  std::string file_;
  std::deque<Kernel> kernels_;
  std::vector<const gantry_kernel_info*> pointers_;
  gantry_manifest manifest_{};
};

}  // namespace gantry::support
