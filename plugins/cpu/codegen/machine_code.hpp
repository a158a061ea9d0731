// LLVM's optimiser and code generator.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <cstdint>
#include <memory>
#include <string>

#include "target.hpp"

namespace gantry::cpu {

class MachineCodeGenerator {
 public:
  enum class Form : std::uint8_t { Object, Assembly, Llvm };

  explicit MachineCodeGenerator(const Target& target);

  // Whether LLVM can tune for the target's processor.
  bool knows_processor() const;
  // Before anything is put in the module.
  void describe_target_to(llvm::Module& module) const;
  // Optimises the module, and gives it as an ELF object or as text.
  std::string compile(llvm::Module& module, Form form = Form::Object) const;

 private:
  void set_attributes(llvm::Function& function) const;
  void optimize(llvm::Module& module) const;

  Target target_;
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace gantry::cpu
