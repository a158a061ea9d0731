// A function of a module, ready to launch.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "gantry/ir/gpu/interface.hpp"
#include "module.hpp"

namespace gantry::cuda {

class Kernel {
 public:
  // A native kernel has no `interface`.
  Kernel(std::shared_ptr<const Module> module, const std::string& symbol,
         std::optional<ir::KernelInterface> interface);

  CUfunction function() const { return function_; }
  const std::optional<ir::KernelInterface>& interface() const { return interface_; }
  std::uint32_t max_group_size() const { return max_group_size_; }
  std::uint32_t max_dynamic_shared_size() const { return max_dynamic_shared_size_; }

 private:
  std::shared_ptr<const Module> module_;
  std::optional<ir::KernelInterface> interface_;
  CUfunction function_ = nullptr;
  std::uint32_t max_group_size_ = 0;
  std::uint32_t max_dynamic_shared_size_ = 0;
};

// The context must be current.
int attribute_of(const Driver& driver, CUfunction function, CUfunction_attribute which);

}  // namespace gantry::cuda
