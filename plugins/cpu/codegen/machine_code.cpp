#include "codegen/machine_code.hpp"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

#include "gantry/error.hpp"

namespace gantry::cpu {
namespace {

const char* triple_of(Architecture architecture) {
  return architecture == Architecture::Arm ? "aarch64-unknown-linux-gnu"
                                           : "x86_64-unknown-linux-gnu";
}

// LLVM's registry is not safe to read while it grows, so both are entered at once.
const llvm::Target& llvm_target(Architecture architecture) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
  });
  std::string unused_reason;
  return *llvm::TargetRegistry::lookupTarget(triple_of(architecture), unused_reason);
}

}  // namespace

MachineCodeGenerator::MachineCodeGenerator(const Target& target) : target_(target) {
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  machine_.reset(
      llvm_target(target.architecture)
          .createTargetMachine(
              triple_of(target.architecture),
              target.architecture == Architecture::Arm ? "generic" : "x86-64",
              llvm_features(target), options, llvm::Reloc::PIC_, std::nullopt,
              target.is_debug ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Default));
}

bool MachineCodeGenerator::knows_processor() const {
  return machine_->getMCSubtargetInfo()->isCPUStringValid(llvm_processor(target_));
}

void MachineCodeGenerator::describe_target_to(llvm::Module& module) const {
  module.setTargetTriple(triple_of(target_.architecture));
  module.setDataLayout(machine_->createDataLayout());
}

void MachineCodeGenerator::set_attributes(llvm::Function& function) const {
  function.addFnAttr("target-features", machine_->getTargetFeatureString());
  function.addFnAttr("tune-cpu", llvm_processor(target_));
  // Left to itself, LLVM splits 512-bit vectors.
  const std::string vector_bits = std::to_string(target_.vector_bytes() * 8);
  function.addFnAttr("prefer-vector-width", vector_bits);
  function.addFnAttr("min-legal-vector-width", vector_bits);
  if (target_.has_line_tables()) {
    function.addFnAttr("frame-pointer", "all");
    function.setUWTableKind(llvm::UWTableKind::Async);
  }
}

void MachineCodeGenerator::optimize(llvm::Module& module) const {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PipelineTuningOptions tuning;
  // Only for loops that are the same in all lanes: it leaves alone any that has vectors already.
  tuning.LoopVectorization = target_.use_simd;
  tuning.LoopInterleaving = false;
  // These look for what work-item loops never have, at a cost that is quadratic in their accesses.
  llvm::PassInstrumentationCallbacks skipping;
  skipping.registerShouldRunOptionalPassCallback(
      [](llvm::StringRef pass, const llvm::Any& /*code*/) {
        return pass != "LoopLoadEliminationPass" && pass != "LoopDistributePass";
      });
  llvm::PassBuilder builder{machine_.get(), tuning, std::nullopt, &skipping};
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(module, modules);
}

std::string MachineCodeGenerator::compile(llvm::Module& module, Form form) const {
  std::string faults;
  if (llvm::raw_string_ostream report{faults}; llvm::verifyModule(module, &report)) {
    throw Error(GANTRY_ERROR_INTERNAL, "the CPU backend generated invalid code: " + faults);
  }
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) set_attributes(function);
  }
  if (!target_.is_debug) optimize(module);

  llvm::SmallString<0> file;
  llvm::raw_svector_ostream stream{file};
  if (form == Form::Llvm) {
    stream << module;
  } else {
    using Type = llvm::CodeGenFileType;
    llvm::legacy::PassManager passes;
    machine_->addPassesToEmitFile(passes, stream, nullptr,
                                  form == Form::Object ? Type::ObjectFile : Type::AssemblyFile);
    passes.run(module);
  }
  return file.str().str();
}

}  // namespace gantry::cpu
