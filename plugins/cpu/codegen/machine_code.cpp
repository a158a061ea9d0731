#include "codegen/machine_code.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>

#include <array>

#include "gantry/error.hpp"

namespace gantry::cpu {
namespace {

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";

const llvm::Target& x86_target() {
  static const llvm::Target* const target = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    std::string unused_reason;
    return llvm::TargetRegistry::lookupTarget(kTriple, unused_reason);
  }();
  return *target;
}

}  // namespace

MachineCodeGenerator::MachineCodeGenerator(const Target& target) : target_(target) {
  constexpr std::array kLevels{"x86-64", "x86-64-v3", "x86-64-v4"};
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  machine_.reset(x86_target().createTargetMachine(
      kTriple, kLevels[static_cast<std::size_t>(target.isa)], "", options, llvm::Reloc::PIC_));
}

void MachineCodeGenerator::describe_target_to(llvm::Module& module) const {
  module.setTargetTriple(kTriple);
  module.setDataLayout(machine_->createDataLayout());
}

void MachineCodeGenerator::optimize(llvm::Module& module) const {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  tuning.LoopVectorization = false;
  tuning.LoopInterleaving = false;
  llvm::PassBuilder builder{machine_.get(), tuning};
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(module, modules);
}

std::string MachineCodeGenerator::compile(llvm::Module& module) const {
  std::string faults;
  if (llvm::raw_string_ostream report{faults}; llvm::verifyModule(module, &report)) {
    throw Error(GANTRY_ERROR_INTERNAL, "the CPU backend generated invalid code: " + faults);
  }
  // Left to itself, LLVM splits 512-bit vectors.
  const std::string vector_bits = std::to_string(target_.vector_bytes() * 8);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("tune-cpu", target_.tune);
    function.addFnAttr("prefer-vector-width", vector_bits);
    function.addFnAttr("min-legal-vector-width", vector_bits);
  }
  optimize(module);

  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream{object};
  llvm::legacy::PassManager passes;
  machine_->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile);
  passes.run(module);
  return object.str().str();
}

}  // namespace gantry::cpu
