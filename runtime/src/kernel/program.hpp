// What users hold of a module and of its kernels. Each keeps the device open.
#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include "device/device.hpp"
#include "kernel/module.hpp"
#include "object.hpp"

namespace gantry::core {

class Program final : public gantry_program, public Object {
 public:
  Program(Device& device, std::unique_ptr<Module> module)
      : device_(device), module_(device.graveyard().share(std::move(module))) {}

  Device& device() const { return *device_; }
  Module& module() const { return *module_; }

 private:
  Ref<Device> device_;
  std::shared_ptr<Module> module_;
};

class Kernel final : public gantry_kernel, public Object {
 public:
  Kernel(Program& program, std::string_view name)
      : program_(program), code_(program.module().kernel(name)) {}

  Device& device() const { return program_->device(); }
  KernelCode& code() const { return code_; }

 private:
  Ref<Program> program_;
  KernelCode& code_;
};

}  // namespace gantry::core
