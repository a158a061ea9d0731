#include "codegen/line_tables.hpp"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Module.h>

namespace gantry::cpu {
namespace {

void describe_function(llvm::Function& function, const ir::Module& prepared) {
  const ir::Function& kernel = prepared.functions.front();
  llvm::Module& module = *function.getParent();
  llvm::DIBuilder builder{module};
  llvm::DIFile* const file = builder.createFile(prepared.file_of(kernel.location), "");
  builder.createCompileUnit(llvm::dwarf::DW_LANG_OpenCL, file, "Gantry", true, "", 0, "",
                            llvm::DICompileUnit::LineTablesOnly);
  function.setSubprogram(builder.createFunction(
      file, kernel.name, "", file, kernel.location.line,
      builder.createSubroutineType(builder.getOrCreateTypeArray({})), kernel.location.line,
      llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
  builder.finalize();
  constexpr const char* kVersionFlag = "Debug Info Version";
  if (module.getModuleFlag(kVersionFlag) == nullptr) {
    module.addModuleFlag(llvm::Module::Warning, kVersionFlag, llvm::DEBUG_METADATA_VERSION);
  }
}

}  // namespace

void mark_source_line(llvm::IRBuilderBase& builder, const ir::Module& prepared,
                      ir::Location location) {
  llvm::Function& function = *builder.GetInsertBlock()->getParent();
  if (function.getSubprogram() == nullptr) describe_function(function, prepared);
  llvm::LLVMContext& context = builder.getContext();
  auto* const scope =
      llvm::DILexicalBlockFile::get(context, function.getSubprogram(),
                                    llvm::DIFile::get(context, prepared.file_of(location), ""), 0);
  builder.SetCurrentDebugLocation(
      llvm::DILocation::get(context, location.line, location.column, scope));
}

}  // namespace gantry::cpu
