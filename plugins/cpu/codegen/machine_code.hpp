// LLVM's optimiser and code generator.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

#include "target.hpp"

namespace gantry::cpu {

class MachineCodeGenerator {
 public:
  explicit MachineCodeGenerator(const Target& target);

  // Before anything is put in the module.
  void describe_target_to(llvm::Module& module) const;
  // Optimises the module, and gives it as an ELF object.
  std::string compile(llvm::Module& module) const;

 private:
  void optimize(llvm::Module& module) const;

  Target target_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace gantry::cpu
