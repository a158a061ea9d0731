#include "kernel.hpp"

#include <utility>

namespace gantry::cuda {

Kernel::Kernel(std::shared_ptr<const Module> module, const std::string& symbol,
               std::optional<ir::KernelInterface> interface)
    : module_(std::move(module)), interface_(std::move(interface)) {
  const Context& context = module_->context();
  const Driver& driver = context.driver();
  const Context::Scope current(context);
  driver.check(driver.cuModuleGetFunction(&function_, module_->handle(), symbol.c_str()),
               "find the kernel");
  max_group_size_ = attribute_of(driver, function_, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (interface_ && !interface_->has_dynamic_block) return;

  // A kernel gets more than 48 KiB only if it has asked. Each launch still takes what it needs.
  const int rest = context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) -
                   attribute_of(driver, function_, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  driver.check(
      driver.cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, rest),
      "allow the kernel its shared memory");
  max_dynamic_shared_size_ = rest;
}

int attribute_of(const Driver& driver, CUfunction function, CUfunction_attribute which) {
  int value = 0;
  driver.check(driver.cuFuncGetAttribute(&value, which, function), "describe the kernel");
  return value;
}

}  // namespace gantry::cuda
